#!/bin/bash
# usage: unshare --net --mount --pid --fork --mount-proc cluster.sh DIR
# An sshd and a Slurm cluster of two nodes, on the loopback of a private network. It prints "ready",
# and ends with all its daemons when its input closes, or after a quarter of an hour.
# They cannot see DIR/near, so a study that lies there reaches them only by being sent.
# Each node has this machine's CPUs, binds a step to those it was given, and caps a job's memory.
set -euo pipefail
cd "$1"
mkdir -p near home state n1 n2 /run/sshd
mount -t tmpfs hidden near
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name while 127.0.0.1 is the only address

ssh-keygen -q -N '' -t ed25519 -f host-key
ssh-keygen -q -N '' -t ed25519 -f user-key
cat >sshd.conf <<END
ListenAddress 127.0.0.1:2222
HostKey $PWD/host-key
AuthorizedKeysFile $PWD/user-key.pub
ForceCommand printf 'Welcome!\n{"record": "banner"}\nno newline'; eval "\$SSH_ORIGINAL_COMMAND"
SetEnv HOME=$PWD/home PATH=$PATH
PasswordAuthentication no
StrictModes no
UsePAM no
PidFile none
END
sed 's/^/[127.0.0.1]:2222 /' host-key.pub >known-hosts
cat >ssh.conf <<END
Host down
    Port 2223
Host *
    HostName 127.0.0.1
    Port 2222
    BatchMode yes
    IdentityAgent none
    IdentityFile $PWD/user-key
    UserKnownHostsFile $PWD/known-hosts
END
/usr/sbin/sshd -D -f "$PWD/sshd.conf" -E sshd.log &

name=$(hostname -s)
hardware=$(slurmd -C | sed -n 's/.* \(CPUs=.* RealMemory=[0-9]*\).*/\1/p')
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$name(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/%n
SlurmctldPidFile=$PWD/controller.pid
SlurmdPidFile=$PWD/%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1
MaxMemPerCPU=2
TaskPlugin=task/affinity
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=n1 NodeHostname=$name NodeAddr=127.0.0.1 Port=7001 Features=like,one $hardware
NodeName=n2 NodeHostname=$name NodeAddr=127.0.0.1 Port=7002 Features=like,two $hardware
PartitionName=main Nodes=ALL Default=YES MaxTime=10
END
echo CgroupPlugin=cgroup/v1 >cgroup.conf
export SLURM_CONF=$PWD/slurm.conf
mungekey --create --keyfile=munge.key
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
    --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" --log-file="$PWD/munge.log"
slurmctld -D -c &>controller.log &
slurmd -D -N n1 &>n1.log &
slurmd -D -N n2 &>n2.log &
until [ "$(timeout 5 sinfo --noheader --states=idle --format=%D)" = 2 ]; do
    ((SECONDS < 60)) || exit 1
    sleep 0.2
done
echo ready
read -r -t 900 || true
