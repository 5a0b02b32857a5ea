# shellcheck shell=bash
# Real schedulers, on the throwaway server or wherever the PG* variables point. Source it after
# lib.sh. SCHEDULER is pg-boss or graphile-worker, from npm, or minion, from libminion-perl.

: "${scratch:?source lib.sh first}"
node_folder=${HEADROOM_NODE_FOLDER:-$scratch/node} # name one to keep the packages between runs
worker_pid=

# scheduler SCHEDULER DATABASE fill|work AMOUNT
scheduler() {
  [[ $1 != minion ]] || PGDATABASE=$2 exec perl scripts/checks/schedulers/minion.pl "${@:3}"
  PGDATABASE=$2 NODE_PATH=$node_folder/node_modules exec node "scripts/checks/schedulers/$1.js" "${@:3}"
}

# fill_queue SCHEDULER DATABASE JOBS: the scheduler creates its own schema in DATABASE.
fill_queue() {
  if [[ ! -d $node_folder/node_modules/pg-boss ]]; then
    npm install --silent --no-audit --no-fund --prefix "$node_folder" \
      pg-boss@10.4.2 graphile-worker@0.17.3 || return
  fi
  (scheduler "$1" "$2" fill "$3")
}

# start_worker SCHEDULER DATABASE SECONDS: returns once it works. It stops by itself after SECONDS.
start_worker() {
  : >"$scratch/worker.txt"
  scheduler "$1" "$2" work "$3" &>"$scratch/worker.txt" &
  worker_pid=$!
  until grep --quiet working "$scratch/worker.txt"; do
    kill -0 "$worker_pid" 2>/dev/null || { cat "$scratch/worker.txt" >&2 && return 1; }
    sleep 0.2
  done
}

stop_worker() {
  kill "$worker_pid" 2>/dev/null || true
  wait "$worker_pid" 2>/dev/null || true
}
