#include "trials/runner/copies.h"

#include "trials/runner/baseline.h"
#include "trials/runner/rehearsal.h"
#include "trials/runner/same_results.h"

namespace headroom::trials {
namespace {

class CopiedStore final : public Store {
 public:
  CopiedStore(const LoadRunner& runner, db::Database& database)
      : runner_(runner), database_(database) {}
  CopiedStore(const LoadRunner& runner, std::unique_ptr<db::Database> own)
      : runner_(runner), database_(*own), own_(std::move(own)) {}

  Sample sample(const Treatment& treatment, const loadgen::Plan& plan,
                const Wanted& wanted) override {
    // SQL that follows the end of a held transaction runs inside the load.
    const BuiltChanges::Built* built =
        steps_in<EndHeldTransactions>(treatment.change).empty()
            ? built_.find(treatment.sql.apply, !steps_in<RewriteTable>(treatment.change).empty())
            : nullptr;
    if (!built) return runner_.sample(database_, treatment, plan, wanted);
    Sample sample = runner_.sample(*built->store, {treatment.change}, plan, wanted);
    sample.apply_ms = built->apply_ms;
    return sample;
  }

  Run observe(const loadgen::Plan& plan, std::optional<std::uint64_t> dry_after) override {
    return observe_copy(runner_, database_, plan, dry_after);
  }

  std::vector<Rehearsed> rehearse(const std::vector<Treatment>& treatments,
                                  const std::vector<const Statement*>& sent) override {
    return trials::rehearse(runner_, database_, built_, treatments, sent);
  }

  Sameness compare_results(const Treatment& treatment, const Statement& sent,
                           const Catalog& catalog) override {
    return same_results(*copy_with(treatment.sql.apply), steps_in<Rewrite>(treatment.change),
                        sent.samples, catalog, runner_.stop());
  }

  std::unique_ptr<Store> changed_by(const std::vector<std::string>& sql) override {
    return std::make_unique<CopiedStore>(runner_, copy_with(sql));
  }

 private:
  std::unique_ptr<db::Database> copy_with(const std::vector<std::string>& sql) {
    if (const BuiltChanges::Built* built = built_.find(sql)) return built->store->clone();
    auto copy = database_.clone();
    runner_.apply(*copy, sql);
    return copy;
  }

  const LoadRunner& runner_;
  db::Database& database_;
  std::unique_ptr<db::Database> own_;
  BuiltChanges built_{runner_, database_};
};

class CopyRunner final : public Runner {
 public:
  CopyRunner(const LoadRunner& runner, db::Database& store)
      : runner_(runner), store_(runner, store) {}

  Store& store_as_given() override { return store_; }
  const loadgen::Description& load() const override { return runner_.load(); }
  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return runner_.engine().render(change, catalog);
  }
  const Progress& progress() const override { return runner_.progress(); }
  Clock::time_point now() const override { return Clock::now(); }

 private:
  const LoadRunner& runner_;
  CopiedStore store_;
};

}  // namespace

std::unique_ptr<Runner> run_on_copies(const LoadRunner& runner, db::Database& store) {
  return std::make_unique<CopyRunner>(runner, store);
}

}  // namespace headroom::trials
