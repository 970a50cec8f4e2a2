#!/usr/bin/env bash
# Starts a Slurm cluster on loopback in the working folder, without authentication, and submits s.json to it.
set -eu
export PATH=$PATH:/usr/sbin SLURM_CONF=$PWD/slurm.conf
port=$((20000 + $$ % 5000 * 2))
mkdir state spool
cat > slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=3
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/ctld.pid
SlurmdPidFile=$PWD/d.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=3
PartitionName=p Nodes=ALL Default=YES State=UP
CONF
trap 'kill $(jobs -p); wait' EXIT
slurmctld -D 2> ctld.log &
slurmd -D -N localhost 2> d.log &
eventually() {
  for _ in $(seq 1200); do eval "$1" && return; sleep 0.1; done
  echo "never came true: $1" >&2
  tail ctld.log d.log >&2
  return 1
}
eventually '[ "$(sinfo -h -o %T)" = idle ]'

faultsweep submit s.json --device cpu --out refused -- --partition=absent 2>&1 && exit 1

# Each job blocks on opening its sweep, a pipe, so the first is sure to be running when it is requeued.
cp s.json kept
faultsweep submit s.json --device cpu --out 'r 100%j' --shards 50 -- '--comment=passed through' --hold | tee jobs
jobs=($(sed -n 's/^job \([0-9]*\):.*/\1/p' jobs))
rm s.json
mkfifo s.json
scontrol release "${jobs[@]}"
first=${jobs[0]}_0
eventually '[ "$(squeue -h -j $first -o %T)" = RUNNING ]'
scontrol requeue "$first"
eventually '[ "$(squeue -h -j $first -o %T)" = PENDING ]'
scontrol show job "$first" | grep -o 'Restarts=[0-9]*\|Comment=.*'
# The other two shards are lost for good, and later jobs must do their trials.
scancel "${jobs[0]}_1" "${jobs[0]}_2"
mv kept s.json
eventually 'scontrol update "job=$first" StartTime=now 2> /dev/null; [ -z "$(squeue -h)" ]'

faultsweep submit s.json --device cpu --out 'r 100%j' --stage rows --shards 1 --wait
