#include "trials/copies.h"

#include "trials/baseline.h"

namespace headroom::trials {
namespace {

class CopiedStore final : public Store {
 public:
  CopiedStore(const Lab& lab, db::Database& database) : lab_(lab), database_(database) {}
  CopiedStore(const Lab& lab, std::unique_ptr<db::Database> own)
      : lab_(lab), database_(*own), own_(std::move(own)) {}

  Sample sample(const Treatment& treatment, const loadgen::Plan& plan,
                const Wanted& wanted) override {
    return lab_.sample(database_, treatment, plan, wanted);
  }

  Run observe(const loadgen::Plan& plan, std::optional<std::uint64_t> dry_after) override {
    return observe_copy(lab_, database_, plan, dry_after);
  }

  std::unique_ptr<Store> changed_by(const std::vector<std::string>& sql) override {
    auto copy = database_.clone();
    lab_.apply(*copy, sql);
    return std::make_unique<CopiedStore>(lab_, std::move(copy));
  }

 private:
  const Lab& lab_;
  db::Database& database_;
  std::unique_ptr<db::Database> own_;
};

class CopyRunner final : public Runner {
 public:
  CopyRunner(const Lab& lab, db::Database& store) : lab_(lab), store_(lab, store) {}

  Store& store_as_given() override { return store_; }
  const loadgen::Description& load() const override { return lab_.load(); }
  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return lab_.engine().render(change, catalog);
  }
  const Progress& progress() const override { return lab_.progress(); }
  Clock::time_point now() const override { return Clock::now(); }

 private:
  const Lab& lab_;
  CopiedStore store_;
};

}  // namespace

std::unique_ptr<Runner> run_on_copies(const Lab& lab, db::Database& store) {
  return std::make_unique<CopyRunner>(lab, store);
}

}  // namespace headroom::trials
