#include <random>

#include <archive.h>
#include <archive_entry.h>

#include "loadgen/trace/limits.h"
#include "tests/loadgen/trace/read_text.h"

namespace headroom::loadgen {
namespace {

// Job n is submitted at second 10 n and runs for 2.5 s.
std::string table(int jobs) {
  std::string text = "job_id,submit_time,run_time,name\n";
  for (int job = 1; job <= jobs; ++job) {
    text += std::to_string(job) + "," + std::to_string(job * 10) + ",2.5,some name\n";
  }
  return text;
}

void expect_table(const std::string& text, int jobs) {
  const Trace trace = read_text(text);
  EXPECT_EQ(trace.summary.rows, jobs);
  ASSERT_EQ(trace.jobs.size(), jobs);
  EXPECT_EQ(trace.jobs.back().submit_seconds, (jobs - 1) * 10);
  EXPECT_EQ(trace.jobs.back().run_seconds, 2.5);
}

std::string packed(const std::vector<std::string>& files, int (*filter)(archive*),
                   int (*format)(archive*)) {
  std::string bytes(1 << 20, '\0');
  std::size_t size = 0;
  archive* out = archive_write_new();
  filter(out);
  format(out);
  archive_write_set_bytes_in_last_block(out, 1);
  archive_write_open_memory(out, bytes.data(), bytes.size(), &size);
  for (const std::string& text : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, "jobs");
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(out, entry);
    archive_write_data(out, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(out);
  return bytes.substr(0, size);
}

template <int (*filter)(archive*)>
std::string compressed(const std::string& text) {
  return packed({text}, filter, archive_write_set_format_raw);
}

const std::map<std::string, std::string (*)(const std::string&)> kCompressors{
    {"gzip", compressed<archive_write_add_filter_gzip>},
    {"bzip2", compressed<archive_write_add_filter_bzip2>},
    {"xz", compressed<archive_write_add_filter_xz>},
    {"zstd", compressed<archive_write_add_filter_zstd>}};

TEST(Input, ReadsAZipArchiveOfOneFile) {
  const auto zipped = [](const std::vector<std::string>& files) {
    return packed(files, archive_write_add_filter_none, archive_write_set_format_zip);
  };
  expect_table(zipped({table(4000)}), 4000);
  EXPECT_THAT(refusal(zipped({table(3), table(3)})), HasSubstr("several files"));
}

TEST(Input, ReadsEachCompressionInOneOrSeveralParts) {
  const std::string text = table(4000);
  for (const auto& [name, compress] : kCompressors) {
    SCOPED_TRACE(name);
    expect_table(compress(text), 4000);
    expect_table(compress(text.substr(0, 777)) + compress(text.substr(777)), 4000);
  }
}

TEST(Input, RefusesAnArchiveCutOffAnywhere) {
  for (const auto& [name, compress] : kCompressors) {
    const std::string whole = compress(table(8));
    for (std::size_t size = 16; size < whole.size(); ++size) {
      EXPECT_THAT(refusal(whole.substr(0, size)),
                  testing::ContainsRegex("history:[0-9]+: it is cut off"))
          << name << size << " of " << whole.size();
    }
  }
}

TEST(Input, ReadsFilesAsPeopleSaveThem) {
  const std::string text = table(3);
  for (const std::string& saved :
       {replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), replaced(text, "\n", "\n \n"),
        replaced(text, ",", "\t"), replaced(text, ",", " | "),
        replaced(replaced(text, ",", ";"), ".", ","), "\xEF\xBB\xBF" + text,
        "Jobs by user, start to end\n\n" + text, "sep=,\n" + text, "#" + text,
        text.substr(0, text.size() - 1), text + ",,,\nTotal,,7.5,\n",
        replaced(text, "submit_time", "Submit Time")}) {
    SCOPED_TRACE(saved);
    expect_table(saved, 3);
  }
}

TEST(Input, ReadsUtf16InBothByteOrders) {
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : table(3000)) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  expect_table(little, 3000);
  expect_table(big, 3000);
  little.pop_back();
  EXPECT_THAT(refusal(little), HasSubstr("history:3001: the UTF-16 text is cut off"));
}

TEST(Input, CountsLinesPastTheSample) {
  const std::string padding = "# " + std::string(997, 'x') + "\r\n";
  std::string text = table(3);
  for (int line = 0; line < 3000; ++line) text += padding;
  ASSERT_GT(text.size(), trace::kSampleBytes);
  EXPECT_THAT(read_text(text + "4,soon,1,x\n").summary.notes,
              testing::ElementsAre(HasSubstr("line 3005")));
}

TEST(Input, RefusesWhatIsPastALimit) {
  EXPECT_THAT(refusal(table(2) + std::string(trace::kMaxLineBytes + 1, 'x')),
              HasSubstr("history:4: the line is longer than the limit"));
  EXPECT_THAT(refusal("{\"a\":\n" + std::string(100'000, '[')),
              HasSubstr("history:2: the JSON is nested deeper than the limit"));
  EXPECT_THAT(refusal("JobID|Submit|Elapsed\n7_[1-4000000000]|5|00:01\n"),
              HasSubstr("history:2: the job has more than the limit"));
}

TEST(Input, NamesWhatIsNoHistory) {
  EXPECT_THAT(refusal(""), HasSubstr("history:1: the file is empty"));
  EXPECT_THAT(refusal("\n\nDear all,\n"), HasSubstr("history:3: 'Dear all,' is not a row"));
  EXPECT_THAT(refusal("; Version: 2.2\n"), HasSubstr("comments but no jobs"));
  EXPECT_THAT(refusal(table(0)), HasSubstr("no rows of jobs"));
  EXPECT_THAT(refusal("PK\3\4 sheet"), HasSubstr("cut off or damaged"));
  EXPECT_THAT(refusal(std::string(100, '\1')), HasSubstr("not text"));
  EXPECT_THROW(read_trace(testing::TempDir() + "no-such-history"), InputError);
  EXPECT_THROW(read_trace(testing::TempDir()), InputError);
}

void expect_sound(const Trace& trace) {
  ASSERT_FALSE(trace.jobs.empty());
  EXPECT_EQ(trace.jobs.front().submit_seconds, 0);
  EXPECT_TRUE(std::ranges::is_sorted(trace.jobs, {}, &TraceJob::submit_seconds));
  EXPECT_LE(trace.jobs.size(), trace.summary.jobs);
  for (const TraceJob& job : trace.jobs) {
    EXPECT_TRUE(job.tasks >= 1 && job.processors >= 1 && job.run_seconds >= 0);
  }
}

TEST(Input, DamagedFilesAreReadSoundlyOrRefused) {
  const Names originals{
      table(4),
      "JobID|JobName|Submit|Elapsed|State\n7_[1-9:2]|a|2024-01-31T10:00:00|1-00:00:01|FAILED\n"
      "8|b|2024-01-31T10:00:05|00:02|COMPLETED\n8.batch|b|2024-01-31T10:00:05|00:02|COMPLETED\n",
      "1 0 5 60 4 -1 -1 4 99 -1 1 1 1 -1 -1 -1 -1 -1\n2 9 5 7 4 -1 -1 4 99 -1 0 1 1 -1 -1 -1 -1 "
      "-1\n",
      R"({"workflow":{"tasks":[{"name":"a","runtime":1},{"name":"b","parents":["a"]}]}})"};
  constexpr std::string_view kMarks = "|,;:\"\n\r -+._[]{}#e90";
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::string text = originals[random() % originals.size()];
    for (int edit = 0; edit < 3; ++edit) {
      const std::size_t at = random() % text.size();
      const std::size_t erased = random() % 3;
      text.replace(at, erased, 1, kMarks[random() % kMarks.size()]);
    }
    SCOPED_TRACE(text);
    try {
      expect_sound(read_text(text));
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::ContainsRegex("history:[0-9]+: "));
    }
  }
}

}  // namespace
}  // namespace headroom::loadgen
