# shellcheck shell=bash
# Shared by the lab's scripts, which source it.

LAB=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
CHECKOUT=${LAB%/scripts/lab}
export CHECKOUT LAB_CACHE=${LAB_CACHE:-/var/cache/docker-digest-lab}

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

need_root() {
  ((EUID == 0)) || die "this needs root, to $1. Run it with sudo."
}

need_part() {
  [[ -d $LAB_CACHE/$1 ]] || die "$LAB_CACHE/$1 is missing. Run scripts/lab/install."
}

need_isolation() {
  [[ ${DOCKER_DIGEST_LAB:-} == 1 ]] || die "this would share the host's network. Run it under scripts/lab/isolate."
}

# Prints the part that has Puppet 7, 8 or openvox.
puppet_part() {
  echo "${1/#[0-9]/puppet$1}"
}

# Prints the Ruby load path of the given parts.
ruby_path() {
  local part dir dirs=()
  for part; do
    need_part "$part"
    for dir in "$LAB_CACHE/$part"/usr/{lib/ruby/vendor_ruby,share/rubygems-integration/all/gems/*/lib{,/concurrent-ruby}}; do
      [[ ! -d $dir ]] || dirs+=("$dir")
    done
  done
  (IFS=: && echo "${dirs[*]}")
}

# Runs `$1 ARGUMENT` for each further argument at once, prints their output in order, and fails if any of them does.
in_parallel() (
  task=$1 pids=() status=0
  shift
  logs=$(mktemp -d)
  trap 'rm -r "$logs"' EXIT
  for argument; do
    # Bash makes background jobs ignore Ctrl-C, unless they reset the trap.
    (trap - INT && "$task" "$argument") >"$logs/${#pids[@]}" 2>&1 &
    pids+=($!)
  done
  for index in "${!pids[@]}"; do
    wait "${pids[index]}" || status=1
    cat "$logs/$index"
  done
  exit "$status"
)
