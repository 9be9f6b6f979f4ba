# Waits until its input ends, as it does however git forge exits. Then it ends what runs in the folder $1, and removes it.
# Each line of input is the process group that runs now, or is empty.
folder=$1
group=
while read -r line; do group=$line; done

# A daemon leaves its group, but keeps its environment. Only Linux shows that.
for environment in $(grep -lsxzF "GIT_FORGE_THROWAWAY=$folder" /proc/[0-9]*/environ); do
    process=${environment#/proc/}
    kill -s KILL "${process%/environ}"
done
# The pause lets the group's leader reap its command.
[ -z "$group" ] || { sleep 0.1; kill -s KILL -- "-$group"; }

# Some tools, such as Go, leave folders read-only; and a dying process may still be writing.
remove() { rm -rf "$folder" || { sleep 1; chmod -R u+rwX "$folder"; rm -rf "$folder"; }; }
if [ -d "$folder/checkout/node_modules" ]; then
    remove & # it takes seconds, for which nobody need wait
else
    remove
fi
