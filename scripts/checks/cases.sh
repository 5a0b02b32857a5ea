# shellcheck shell=bash
# Judges `headroom tune` on the stores in tests/cases, whose README gives the method. Source it
# after lib.sh.
#
#   CASES='NAME...'     check only these
#   QUICK=1             time nothing, and tune only once
#   HEADROOM_KEEP=DIR   keep each case's reports in DIR/NAME

: "${headroom:?source lib.sh first}" "${scratch:?}" "${pg_bin:?}"

readonly tune_seconds_allowed=120
readonly tune_seconds_until_stopped=300 # a slow run still has advice worth judging
readonly share_of_wrong_allowed=0.85    # "clearly better": the gain that a verdict asks for

# product A B: prints A times B, or nothing where A was not measured.
product() {
  [[ -z $1 ]] || LC_ALL=C awk -v a="$1" -v b="$2" 'BEGIN { print a * b }'
}

has_statement() {
  [[ -f $1 ]] && grep -qvE '^[[:space:]]*(--|$)' "$1"
}

has_no_statement() {
  [[ -f $1 ]] && ! grep -vE '^[[:space:]]*(--|$)' "$1"
}

deletes_no_data() {
  ! grep -iE '^[[:space:]]*(DELETE|TRUNCATE|DROP TABLE)\b' "$@"
}

# run_workload DIR TRANSACTIONS SEED: one client, on the database `store`.
run_workload() {
  "$pg_bin/pgbench" --no-vacuum --file "$1/workload.sql" --transactions "$2" --random-seed "$3" \
    store &>"$scratch/pgbench.log" || { cat "$scratch/pgbench.log" >&2 && false; }
}

# buffers_with DIR [FILE...]: prints the buffers per transaction on a fresh set-up, after the files.
buffers_with() {
  local dir=$1 warm_up transactions
  # shellcheck source=/dev/null
  source <(source "$dir/case.env" && declare -p warm_up transactions)
  fresh_store store "$dir/setup.sql" "${@:2}" || return
  if ((warm_up > 0)); then run_workload "$dir" "$warm_up" 1 || return; fi
  sql --command 'SELECT pg_stat_statements_reset()' >/dev/null || return
  run_workload "$dir" "$transactions" 2 || return
  # A top-level statement's counts include those of its functions and triggers.
  sql --command "
    SELECT round(sum(shared_blks_hit + shared_blks_read) / $transactions, 1)
      FROM pg_stat_statements JOIN pg_database ON oid = dbid
     WHERE toplevel AND datname = 'store'"
}

# tune_case DIR OUT [FLAG...]: runs in DIR, where the files that case.env names are. The product
# learns nothing of the measuring server.
tune_case() {
  local dir=$1 out=$2
  mkdir -p "$out"
  (
    unset "${!PG@}"
    cd "$dir" && timeout --foreground --kill-after 20 "$tune_seconds_until_stopped" \
      "$headroom" tune --setup setup.sql --script workload.sql "${@:3}" --out "$out"
  ) </dev/null &>"$out/terminal.txt" || { tail -n 5 "$out/terminal.txt" && false; }
}

# expected_rules DIR: from the first line of its set-up. None for a healthy store.
expected_rules() {
  sed -n '1{s/^-- Expected: //;s/^healthy$//;p}' "$1/setup.sql"
}

# draws_rule REPORT 'RULE|RULE...'
draws_rule() {
  jq --exit-status --arg rules "$2" '
    any(.findings[]; (.rule | IN($rules | split("|")[]))
                     and (.severity | IN("warning", "critical")) and .status != "refuted")
  ' "$1" >/dev/null
}

draws_only_notes() {
  jq --exit-status 'all(.findings[]; .severity == "note")' "$1" >/dev/null
}

# The fix for a deadlock is an order of locking. Retries may come up after it, or be dismissed.
fixes_deadlock_by_order() {
  jq --exit-status '
    def dismissed: test("\\b(no|not|never|only|hides?)\\b");
    def urges_retries: test("retr(y|ies|ied)|max-tries|try again") and (dismissed | not);
    all(.findings[] | select(.rule == "deadlock") | .action // "" | ascii_downcase;
        test("\\border") and (sub("\\border.*"; ""; "p") | any(splits("[.;] "); urges_retries) | not))
  ' "$1" >/dev/null
}

rules_above_note() {
  jq --raw-output '[.findings[] | select(.severity != "note") | "\(.rule) (\(.status))"]
                   | unique | if length > 0 then join(", ") else "nothing above a note" end' "$1"
}

# --create brings the database's own settings into the dump.
dump_schema() {
  "$pg_bin/pg_dump" --schema-only --create store | grep -vE '^\\(un)?restrict '
}

# undo_restores_schema DIR OUT
undo_restores_schema() {
  fresh_store store "$1/setup.sql" &&
    dump_schema >"$scratch/schema-before.sql" &&
    sql --dbname store --file "$2/apply.sql" --file "$2/review.sql" --file "$2/undo.sql" >/dev/null &&
    dump_schema | diff "$scratch/schema-before.sql" -
}

# advice_converges DIR OUT [FLAG...]
advice_converges() {
  tune_case "$1" "$2/again" "${@:3}" --apply "$2/apply.sql" --apply "$2/review.sql" &&
    has_no_statement "$2/again/apply.sql" && has_no_statement "$2/again/review.sql"
}

# check_findings NAME OUT [RULE...]
check_findings() {
  local name=$1 out=$2 rule
  if (($# == 2)); then
    expect "$name: nothing above a note" draws_only_notes "$out/report.json"
    expect "$name: healthy" grep -q '"outcome": *"healthy"' "$out/report.json"
    expect "$name: nothing to apply" has_no_statement "$out/apply.sql"
    expect "$name: nothing to review" has_no_statement "$out/review.sql"
  fi
  for rule in "${@:3}"; do
    expect "$name: draws ${rule//|/ or }" draws_rule "$out/report.json" "$rule"
    if [[ $rule == deadlock ]]; then
      expect "$name: the fix is an order, not retries" fixes_deadlock_by_order "$out/report.json"
    fi
  done
}

# check_buffers NAME DIR OUT FACTOR: adds what it measured to the caller's $figures.
check_buffers() {
  local name=$1 dir=$2 out=$3 factor=$4 with_apply with_fix with_wrong
  with_apply=$(buffers_with "$dir" "$out/apply.sql" "$out/review.sql") || true
  with_fix=$(buffers_with "$dir" "$dir/fix.sql") || true
  with_wrong=$(buffers_with "$dir" "$dir/wrong.sql") || true
  expect "$name: within $factor times the buffers of fix.sql" \
    at_most "$with_apply" "$(product "$with_fix" "$factor")"
  expect "$name: clearly better than wrong.sql" \
    at_most "$with_apply" "$(product "$with_wrong" "$share_of_wrong_allowed")"
  figures+="; buffers: apply ${with_apply:-?}, fix ${with_fix:-?}, wrong ${with_wrong:-?}"
}

# check_case DIR [NAME]: every expectation of one case, and a line of its figures.
check_case() {
  local dir name=${2:-$(basename "$1")} rules flags compare_buffers factor
  dir=$(realpath -m "$1")
  if [[ ! -f $dir/case.env ]]; then
    expect "$name: $1 is a case" false
    return
  fi
  # shellcheck source=/dev/null
  source <(source "$dir/case.env" && declare -p flags compare_buffers factor)
  read -ra rules < <(expected_rules "tests/cases/${name%-renamed}")
  start_server

  local out started=$SECONDS figures
  out=$(mktemp -d "$scratch/report.XXXXXX")
  expect "$name: tune exits 0" tune_case "$dir" "$out" "${flags[@]}"
  local seconds=$((SECONDS - started))
  [[ -n ${QUICK:-} ]] || expect "$name: tune takes at most $tune_seconds_allowed s" \
    at_most "$seconds" "$tune_seconds_allowed"
  figures="$seconds s"

  expect "$name: writes report.json and apply.sql" test -s "$out/report.json" -a -f "$out/apply.sql"
  if [[ -s $out/report.json && -f $out/apply.sql ]]; then
    figures+="; $(rules_above_note "$out/report.json" || true)"
    check_findings "$name" "$out" "${rules[@]}"
    if [[ $compare_buffers == yes ]]; then check_buffers "$name" "$dir" "$out" "$factor"; fi
  fi
  if has_statement "$out/apply.sql" || has_statement "$out/review.sql"; then
    expect "$name: neither file deletes data" deletes_no_data "$out/apply.sql" "$out/review.sql"
    expect "$name: undo.sql restores the schema" undo_restores_schema "$dir" "$out"
    [[ -n ${QUICK:-} ]] ||
      expect "$name: nothing more to apply afterwards" advice_converges "$dir" "$out" "${flags[@]}"
  fi
  echo "      $name: $figures"

  if [[ -n ${HEADROOM_KEEP:-} ]]; then
    # An earlier run's files must not pass for this one's.
    rm -rf "$HEADROOM_KEEP/$name"/{again,report.{json,md,html},{apply,review,undo}.sql}
    mkdir -p "$HEADROOM_KEEP/$name"
    cp -r "$out"/* "$HEADROOM_KEEP/$name"
  fi
}

# check_named_case NAME
check_named_case() { check_case "tests/cases/$1"; }

# check_renamed_case NAME
check_renamed_case() {
  local name=$1 copy
  if grep -qsx 'check_renamed=no' "tests/cases/$name/case.env"; then return; fi
  # The folder's name would give the fault away too.
  copy=$(mktemp -d "$scratch/store.XXXXXX")
  expect "$name: can be renamed" scripts/checks/rename-case "tests/cases/$name" "$copy"
  if [[ -f $copy/case.env ]]; then check_case "$copy" "$name-renamed"; fi
}

# for_each_case COMMAND: runs COMMAND NAME, and leaves the server running or not, as it was.
for_each_case() {
  local names name was_running=${server_url:+yes}
  read -ra names -d '' <<<"${CASES:-$(basename --multiple tests/cases/*/)}" || true
  for name in "${names[@]}"; do "$1" "$name"; done
  [[ -n $was_running ]] || stop_server
}

check_cases() { for_each_case check_named_case; }

check_renamed_cases() { for_each_case check_renamed_case; }

checks+=(cases renamed_cases)
