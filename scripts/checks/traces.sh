# shellcheck shell=bash disable=SC2154 # lib.sh sets the variables
# A large job history, made up.

# Every tenth job is an array, whose second task ends after the next job.
large_history() {
  awk 'function row(id, t) {
         printf "%s|u%d|%d|%d|%d|00:01:40|4|COMPLETED\n", id, t % 500, t, t + 5, t + 105
       }
       BEGIN {
         print "JobID|User|Submit|Start|End|Elapsed|NCPUS|State"
         for (job = 1; job <= 2000000; job++) {
           row(job % 10 == 1 ? job "_0" : job, 1700000000 + 3 * job)
           if (job % 10 == 2) row(job - 1 "_1", 1700000000 + 3 * (job - 1))
         }
       }'
}

check_large_history() {
  large_history >"$scratch/jobs.txt"
  # `run` samples memory, and this peaks in its last moment.
  /usr/bin/time --format %M --output "$scratch/peak.txt" \
    "$headroom" trace "$scratch/jobs.txt" --out "$scratch/history" >/dev/null || true
  local megabytes=$(($(tail -n 1 "$scratch/peak.txt") * 1024 / 1000000))
  expect "a history of 2 million jobs is read" holds history \
    '.trace | .replayable_jobs == 2000000 and .tasks == 2200000'
  expect "that takes $megabytes MB, under 300" at_most "$megabytes" 299
  rm "$scratch/jobs.txt"
}

checks+=(large_history)
