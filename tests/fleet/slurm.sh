#!/usr/bin/env bash
# A 4-task array on a private Slurm, with one task cancelled, merges to the same store as a merge by hand.
PATH=$PATH:/usr/sbin
# shellcheck source=tests/fleet/common.sh
source "$(dirname "$0")/common.sh"
require slurmctld slurmd sbatch munged mungekey jq ip llc-14
((EUID == 0)) || skip "slurmd needs root"

# Slurm listens on every address, so it gets a network of its own, with only loopback in it.
if [[ ${2-} != isolated ]]; then
  unshare --net true || skip "there are no network namespaces"
  unshare --net "$0" "$build_folder" isolated
  exit
fi
ip link set lo up
# The resolver ignores IPv4 on a host whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

daemons=()
stop() {
  local status=$?
  if ((status != 0)); then tail -n 15 "$scratch"/*.log "$scratch"/*/logs/* || true; fi
  timeout 10 scancel --me || true
  kill "${daemons[@]}" || true
  wait
  rm -rf "$scratch"
}
trap stop EXIT

export SLURM_CONF=$scratch/slurm.conf
mkdir "$scratch/state" "$scratch/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=convfuzz
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES State=UP
CONF

mungekey --create --keyfile "$scratch/munge.key"
munged --foreground --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
  --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" 2>"$scratch/munge.log" &
daemons+=($!)
await test -S "$scratch/munge.socket"
slurmctld -D >"$scratch/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N node >"$scratch/slurmd.log" 2>&1 &
daemons+=($!)
node_is_idle() {
  kill -0 "${daemons[@]}" || fail "a daemon has died"
  [[ $(sinfo --noheader --format %T) == idle ]]
}
await node_is_idle

# The node has room for two tasks, so the third is cancelled before it starts.
folder="$scratch/shared folder"
ids=$("$source_folder/fleet/slurm/submit" "$folder" 4 --llvm 14 --global-isel --no-seeds --no-breakpoints --seed 1 \
  --source tiles --cases 3 --timeout 2s)
scancel "${ids% *}_2"
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
await queue_is_empty

cd "$folder"
jq -e '.missing_shards == ["2/4"] and .tiles > 0 and .findings != []' summary.json || fail "$(<summary.json)"
[[ -s report.html ]] || fail "the merge step wrote no page"
completes "$CONVFUZZ" merge shards/3 shards/0 --out by-hand
completes "$CONVFUZZ" merge shards/1 --out by-hand
diff -r merged by-hand
