# shellcheck shell=bash disable=SC2154
# SQL Server, as far as it can be checked without a server. Needs Debian's sqlfluff.

made_up=tests/engines/sqlserver/made-up
four_rules='["sparse-index", "missing-index", "timeout", "file-placement"]'

# The made-up store with every other fault whose advice is T-SQL, under a name that has no profile.
worst_store() {
  cp -r "$made_up/troubled" "$1"
  sed -i 's/HPCScheduler/Queue/g' "$1"/*.csv
  sed -i 's/0,0,0,1,READ_WRITE/0,1,1,0,OFF/' "$1/server.csv"
  sed -i 's/,5200000$/,2100000000/' "$1/columns.csv"
  sed -i 's/,29000000,/,0,/' "$1/indexes.csv"
}

check_tsql() {
  worst_store "$scratch/worst-csv"
  run worst inspect --from "$scratch/worst-csv"
  expect "inspect advises on the store with every fault" test "$status" = 0
  figure worst '.findings[] | .apply, .undo, (.snippets[] | select(.where | test("SqlClient|other client") | not).text)
                | select(. != "") + "\nGO"' >"$scratch/advice.sql"
  "$headroom" inspect --script >"$scratch/collect.sql"
  local files
  mapfile -t files < <(find engines/sqlserver/sql schema/sqlserver -name '*.sql' -not -path '*/collect/*')
  expect "all T-SQL parses, and every system view and column is on the checked list" \
    scripts/checks/check-tsql engines/sqlserver/reference.toml "${files[@]}" \
    "$scratch/collect.sql" "$scratch/advice.sql" tests/engines/sqlserver/generated.sql
  expect "the printed script has no statement that writes" test -z "$(sed 's/--.*//; s/^INSERT INTO @.*//' "$scratch/collect.sql" |
    grep -iwE 'insert|update|delete|merge|into|create|alter|drop|truncate|exec|execute|dbcc|kill')"

  echo 'SELECT i.fill_factr FROM sys.indexes AS i; SELECT FROM FROM' | tr ';' '\n' | sed 1aGO >"$scratch/wrong.sql"
  expect "a wrong column and wrong syntax are both caught" test "$(scripts/checks/check-tsql \
    engines/sqlserver/reference.toml "$scratch/wrong.sql" | grep -cE 'fill_factr is not|unparsable')" = 2
}

check_offline() {
  run troubled inspect --from "$made_up/troubled"
  expect "the troubled set draws all four rules" \
    holds troubled "$four_rules - [.findings[] | select(.severity != \"note\").rule] == []"
  expect "HPC Pack is pointed to its connection string" \
    grep -q SchedulerDbConnectionString "$scratch/troubled/report.md"
  expect "no output holds a literal, or the keyword that its client rejects" \
    test -z "$(grep -rilE 'made-up-secret|Command Timeout ?=' "$scratch/troubled")"
  expect "the terminal and both pages say that the engine is untried" test "$(grep -lz 'run against a' \
    "$scratch"/troubled/{terminal.txt,report.md,report.html} | wc -l)" = 3

  run healthy inspect --from "$made_up/healthy"
  expect "the healthy set draws none of them, and no warning" \
    holds healthy "$four_rules - [.findings[].rule] == $four_rules and all(.findings[]; .severity == \"note\")"

  mkdir "$scratch/one-csv" "$scratch/short-csv"
  cat "$made_up"/troubled/*.csv | sed 's/$/\r/' | iconv -t UTF-16 >"$scratch/one-csv/all.txt"
  run one inspect --from "$scratch/one-csv"
  expect "all in one UTF-16 file, it gives the same findings" \
    test "$(figure one .findings)" = "$(figure troubled .findings)"

  cut -d, -f1-5,7 "$made_up/troubled/pages.csv" >"$scratch/short-csv/pages.csv"
  run short inspect --from "$scratch/short-csv"
  expect "a file that lacks a column is refused" test "$status" = 2
  expect "and the column is named" grep -q avg_page_space_used_in_percent "$scratch/short/terminal.txt"
}

# on_screen NAME TEXT...: the first screen says each, wherever its lines break.
on_screen() {
  local screen text
  screen=$(tr -s ' \n' ' ' <"$scratch/$1/terminal.txt")
  for text in "${@:2}"; do [[ $screen == *"$text"* ]] || return; done
}

check_giant_job_on_sqlserver() {
  local name started
  run results inspect --from "$made_up/giant-job"
  run trace digest "$made_up/giant-job/trace.xml"
  for name in results trace; do
    expect "the made-up giant job's $name: large enough, the resent statement, the timeout and where" \
      on_screen $name 'The server is large enough' 'UPDATE Task' 'limit of 30 s, and was resent' \
      'Connect Timeout=500' SchedulerDbConnectionString
  done

  { echo '<events>' && head -c 201000000 /dev/zero | tr '\0' ' '; } >"$scratch/huge.xml"
  started=$SECONDS
  run huge digest "$scratch/huge.xml"
  expect "XML past the limit is refused" on_screen huge 'larger than 200 MB'
  expect "within 5 s" at_most $((SECONDS - started)) 5
}

checks+=(tsql offline giant_job_on_sqlserver)
