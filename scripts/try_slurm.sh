#!/usr/bin/env bash
# Runs a sweep and a table through a real, throwaway Slurm. Needs root, and Debian's slurm-wlm, munge and iproute2.
# The daemons live in namespaces of their own: they see only loopback, and they end with this script.
set -euo pipefail
if [ "${1:-}" != inside ]; then
  exec unshare --net --uts --pid --fork --kill-child --mount-proc bash "$0" inside
fi
ip link set lo up
# glibc resolves no IPv4 name while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo
hostname localhost
cd "$(mktemp -d)"
chmod 755 .
mkdir state spool

mungekey --create --keyfile munge.key
munged --force --key-file "$PWD/munge.key" --socket "$PWD/munge.socket" --pid-file "$PWD/munge.pid" \
  --log-file "$PWD/munge.log" --seed-file "$PWD/munge.seed"
export SLURM_CONF=$PWD/slurm.conf
cat > slurm.conf <<CONF
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=trial Nodes=ALL Default=YES
CONF
echo CgroupPlugin=cgroup/v1 > cgroup.conf
slurmctld
slurmd
echo "Slurm is running in $PWD"
timeout 60 srun true

launcher=(hydra/launcher=submitit_slurm hydra.launcher.timeout_min=20)
short=(target.training.steps=100 stage2.steps=50)
idea-bench run -m seed=0,1 "${short[@]}" "${launcher[@]}" out=sweep
idea-bench run seed=1 "${short[@]}" out=alone >/dev/null
cmp sweep/1/edges.csv alone/edges.csv
idea-bench tables idea_figure13 "${launcher[@]}"
echo "Slurm finished $(scontrol show jobs | grep -c 'JobState=COMPLETED') jobs, and the sweep's scores match a plain run's."
