# The far end of a connection. It is sent to a POSIX shell's standard input, after a line that sets $harness_mark, and so is each
# request: `{ ask ID OPERATION ARGUMENTS; }`. A request that is cut short is a syntax error, so no part of it runs.
#
# What goes back is frames: any bytes, then the mark and a line, `ID KIND`. Whoever writes one holds the lock.
# Descriptors: 3 is the lock, 4 the connection, and 5 tells the janitor that this shell lives.

private_folder_in() { mktemp -d "$1/harness-link-XXXXXXXX" 2>/dev/null; }
set -- "$(private_folder_in /dev/shm || private_folder_in "${TMPDIR:-/tmp}" || private_folder_in "$HOME")"
[ -n "$1" ] || { echo 'no temporary folder can be made there' >&2; exit 1; }
# Taken before any variable is set, since the user may have exported one of the same name. Commands get theirs back.
{ env -0 2>/dev/null || env; } >"$1/environment"
dir=$1
export LC_ALL=C
trap '' HUP PIPE

mkfifo "$dir/lock" "$dir/life" || exit
exec 3<>"$dir/lock" 4>&1
echo >&3

system=$(uname -s)
if [ "$system" = Linux ]; then
  describe() { stat -c '//%f %s %i %h %.3Z %.3W %n' "$@"; }
else
  describe() { stat -f '//%Xp %z %i %l %Fc %FB %N' "$@"; }
fi

# Becomes a program in a session of its own. A shell's background jobs ignore INT and QUIT, which dash can't undo.
harness_setsid=$(command -v setsid) harness_env=$(command -v env) harness_perl=$(command -v perl)
if [ -n "$harness_setsid" ] && env --default-signal=INT true 2>/dev/null; then
  detach() { exec "$harness_env" --default-signal=INT,QUIT "$harness_setsid" "$@"; }
elif [ -n "$harness_perl" ]; then
  detach() { exec "$harness_perl" -MPOSIX -e '$SIG{INT} = $SIG{QUIT} = "DEFAULT"; setsid; exec { $ARGV[0] } @ARGV' "$@"; }
else
  detach() { exec "$harness_setsid" "$@"; }
fi

frame() { printf '%s%s %s\n' "$harness_mark" "$1" "$2"; }
part() { frame "$id" part; }
fail() { echo "$1" >&2; return 1; }

# Sends a frame that nobody asked for, with the bytes of a file if one is given.
tell() {
  read -r _ <&3
  [ $# -lt 3 ] || cat "$3"
  frame "$1" "$2"
  echo >&3
} >&4

# Requests are carried out one by one, in order.
ask() {
  id=$1
  shift
  case $1 in
    # These print nothing and may take long, so other frames go on meanwhile.
    write_* | remove* | relink | hold | let_go) "$@" </dev/null >/dev/null 2>"$dir/complaint"; result=$?; read -r _ <&3 ;;
    *) read -r _ <&3; "$@" </dev/null 2>"$dir/complaint"; result=$? ;;
  esac
  if [ "$result" = 0 ]; then
    frame "$id" ok
  else
    part
    cat "$dir/complaint"
    frame "$id" failed
  fi
  echo >&3
}

# Ends what is left of the earlier connection in $1, and describes the machine.
hello() {
  if [ -p "$1/life" ]; then
    echo 1<>"$1/life"
    patiently 30 test ! -d "$1"
  fi
  for program in cat dd head mv readlink rm stat; do
    command -v "$program" >/dev/null || fail "$program is not installed there" || return
  done
  [ -n "$harness_setsid$harness_perl" ] || fail 'neither setsid nor perl is installed there' || return
  resolve "${HOME:-/}"
  printf '%s\0' "$dir" "$system" "$(uname -rm)" "$(id -u)" "$real" "$PWD" \
    "$(command -v bash)" "$(command -v rg)" "$(command -v bwrap)" "$(date +%s.%N)"
  part
  cat "$dir/environment"
}

# Tries a command up to $1 times, a tenth of a second apart.
patiently() {
  tries=$1
  shift
  until "$@"; do
    [ $((tries -= 1)) -gt 0 ] || return
    sleep 0.1 || sleep 1
  done
}

# Files

# Sets $real to where $1 leads, whether or not anything is there. When it fails, $real is the system's name for why.
resolve() {
  real='' rest=$1 hops=0
  while [ -n "$rest" ]; do
    rest=${rest#/}
    name=${rest%%/*}
    rest=${rest#"$name"}
    if [ "$name" = .. ]; then
      real=${real%/*}
    elif [ -L "$real/$name" ]; then
      [ $((hops += 1)) -le 40 ] || { real=ELOOP; return 1; }
      target=$(readlink "$real/$name"; echo .)
      case $target in /*) real='' ;; esac
      rest=/${target%??}$rest
    elif [ -d "$real/" ] && [ ! -x "$real/" ]; then
      real=EACCES
      return 1
    elif [ -n "$name" ] && [ "$name" != . ]; then
      real=$real/$name
    fi
  done
  real=${real:-/}
}

# Resolves $1. With $2, that is where it was judged to lead, and it may lead nowhere else.
follow() {
  resolve "$1" || fail "$real" || return
  [ "${2:-$real}" = "$real" ] || fail 'it has become a link'
}

# Where the first $1 paths lead, and then the attributes of all that is at either end.
look() {
  count=$1
  shift
  for path; do
    [ $((count -= 1)) -ge 0 ] || break
    if resolve "$path" && [ "$real" != "$path" ]; then set -- "$@" "$real"; fi
    printf '%s\0' "$real"
  done
  part
  describe "$@"
  true
}

read_file() {
  follow "$1" "$2" || return
  [ ! -d "$real" ] || fail EISDIR || return
  [ -f "$real" ] || [ ! -e "$real" ] || fail 'it is not a regular file' || return
  if [ $# = 2 ]; then cat "$real"; else dd "if=$real" "bs=$3" "skip=$4" count=1; fi
}

# The first $2 bytes of a regular file, and then where they came from. It fails quietly for anything else.
peek() { resolve "$1" && [ -f "$real" ] && head -c "$2" "$real" && part && printf %s "$real"; }

list() {
  [ -e "$1" ] || fail ENOENT || return
  [ -d "$1" ] || fail ENOTDIR || return
  { [ -r "$1" ] && [ -x "$1" ]; } || fail EACCES || return
  for entry in "$1"/.[!.]* "$1"/..?* "$1"/*; do
    if [ -L "$entry" ]; then kind=link
    elif [ -f "$entry" ]; then kind=file
    elif [ -d "$entry" ]; then kind=folder
    elif [ -e "$entry" ]; then kind=special
    else continue
    fi
    printf '%s/%s\0' "$kind" "${entry##*/}"
  done
}

sockets() { grep ' /' /proc/net/unix || true; }

make_parent() { [ -d "${1%/*}/" ] || mkdir -p "${1%/*}"; }

# Arguments: the path, where it must lead, the content as a format for printf, its length, a name for the draft, and the
# mode if any. The last, if given, is how `describe` must still start, or `absent`.
write_file() {
  follow "$1" "$2" || return
  # Of two connections that write one file, the second must find it changed. A lock that stays has lost its owner.
  lock=${real%/*}/.harness-writing.lock
  [ ! -w "${real%/*}/" ] || patiently 30 mkdir "$lock" 2>/dev/null
  replace_file "$@"
  result=$?
  rmdir "$lock" 2>/dev/null
  return "$result"
}

replace_file() {
  if [ -k "$real" ] && rmdir "$real"/.harness-hold-* "$real"; then set -- "$1" "$2" "$3" "$4" "$5" "$6" absent; fi
  draft=${real%/*}/$5 before=absent
  [ ! -e "$real" ] || before=$(describe "$real")
  case $before in "$7"*) ;; *) fail 'it has changed meanwhile' || return ;; esac
  if [ "$before" = absent ]; then
    make_parent "$real" || return
  else
    [ ! -d "$real" ] || fail EISDIR || return
    [ -f "$real" ] || fail 'it is not a regular file' || return
    [ -w "$real" ] || fail EACCES || return
    # A rename would part it from its other hard links, or from its owner. The copy carries its attributes.
    if [ "$(nth 4 "$before")" != 1 ] || { [ ! -O "$real" ] && [ ! -O / ]; } || ! cp -p "$real" "$draft"; then
      rm -f "$draft"
      write_in_place "$3" "$4" "$6"
      return
    fi
  fi
  if printf "$3" >"$draft" && set_mode "$6" "$draft"; then
    [ "$system" != Linux ] || sync "$draft"
    mv -f "$draft" "$real" && return
    # It may be a mount point.
    rm -f "$draft"
    [ -f "$real" ] && write_in_place "$3" "$4" "$6"
  else
    rm -f "$draft"
    false
  fi
}

nth() (set -f; at=$1; set -- $2; shift $((at - 1)); echo "$1")
set_mode() { [ -z "$1" ] || chmod "$1" "$2"; }
cut_to() { dd if=/dev/null "of=$real" bs=1 "seek=$1" 2>/dev/null; }

# Cutting last keeps the old blocks allocated, so that putting the old content back can't run out of room.
write_in_place() {
  cat "$real" >"$dir/previous" || return
  if printf "$1" 1<>"$real"; then
    cut_to "$2" && set_mode "$3" "$real"
  else
    cat "$dir/previous" 1<>"$real" && cut_to "$(nth 2 "$before")"
    false
  fi
}

write_quickly() (umask 077 && make_parent "$1" && printf "$2" >"$1.$$.tmp" && mv -f "$1.$$.tmp" "$1")

# Copies $1 to $2 by way of a draft named $3, with the mode $4.
write_copy() {
  draft=${2%/*}/$3
  make_parent "$2" && cp "$1" "$draft" && chmod "$4" "$draft" && mv -f "$draft" "$2" && return
  rm -f "$draft"
  false
}

make_link() { make_parent "$1" && { [ ! -d "$1" ] || fail EEXIST; } && ln -s -- "$2" "$1"; }

remove() { rm -f "$1"; }
remove_tree() { rm -rf "$1"; }
remove_empty_folder() { rmdir "$1" || true; }

# Private folders, in a place that confined processes can write: a link or a file left there is replaced, not followed.
make_own_folders() {
  for path; do
    if [ -L "$path" ] || [ ! -d "$path" ]; then rm -f "$path" && (umask 077 && mkdir -p "$path") || return; fi
  done
}

# Moves whatever is at $1 to $3, and makes it a link to $2.
relink() {
  { [ -w "${1%/*}" ] && [ -x "${1%/*}" ]; } || chmod u+wx "${1%/*}"
  if [ -e "$1" ] || [ -L "$1" ]; then mv "$1" "$3" || return; fi
  ln -s -- "$2" "$1"
}

# Puts a placeholder at each path, with the hold $1 inside it. The holds are listed in a file, for the janitor too.
hold() {
  list=$dir/$1.holds name=.harness-hold-$$-$1
  shift
  mkdir -p -m 1755 "$@"
  for path; do
    shift
    [ -e "$path" ] || [ ! -w "${path%/*}/" ] || return
    [ ! -k "$path" ] || set -- "$@" "$path/$name"
  done
  printf '%s\n' "$@" >"$list"
  [ $# = 0 ] || mkdir "$@" || return
  # Git leaves a folder that holds an ignored file.
  for path; do echo '*' >"$path/.gitignore"; done
}

# A placeholder goes with its last hold, unless someone has moved in. It is then a folder like any other.
let_go() {
  list=$dir/$1.holds
  set --
  while IFS= read -r path; do [ -z "$path" ] || set -- "$@" "$path" "${path%/*}"; done <"$list"
  sed '/./!d; s,$,/.gitignore,' "$list" | tr '\n' '\0' | xargs -0 rm -f
  rmdir "$@" || for path; do
    [ ! -k "$path" ] || is_there "$path"/.harness-hold-* || chmod -t "$path"
  done
  true >"$list"
}

is_there() { [ -e "$1" ]; }

# Processes

# Arguments: a number for the job, its folder, code that sets its environment, what ends its output, whether it takes
# input, and the command. Frames follow under the job's number: `stdout`, `stderr`, and `closed` once both have.
start() {
  job=$1 cwd=$2 environment=$3 ending=$4 takes_input=$5
  shift 5
  [ -d "$cwd" ] || fail ENOENT || return
  (cd "$cwd" && eval "$environment" && is_runnable "$1") || return
  true >"$dir/$job.pid" || return
  # Lets the shell forget those that have ended.
  jobs >/dev/null
  if [ -n "$takes_input" ]; then
    mkfifo "$dir/$job.input" || return
    { run "$@" & } 8<>"$dir/$job.input"
  else
    { run "$@" & } 8</dev/null
  fi
}

is_runnable() {
  case $1 in
    */*) { [ -e "$1" ] || fail ENOENT; } && { { [ -f "$1" ] && [ -x "$1" ]; } || fail EACCES; } ;;
    *) command -v -- "$1" >/dev/null || fail ENOENT ;;
  esac
}

run() {
  exec 5>&- 2>/dev/null
  { { if [ -n "$takes_input" ]; then feed <&8 | supervise "$@"; else supervise "$@" <&8; fi; } 2>&1 >&6 | pump stderr; } 6>&1 |
    pump stdout
  tell "$job" closed
  rm -f "$dir/$job".*
}

pump() {
  while dd bs=65536 count=1 >"$dir/$job.$1" && [ -s "$dir/$job.$1" ]; do tell "$job" "$1" "$dir/$job.$1"; done
}

# Input waits in files, so that a process which does not read it can't hold up other requests. With no $2, it ends.
give_input() {
  [ -p "$dir/$1.input" ] || return 0
  [ $# = 1 ] || printf "$2" >"$dir/$1.input-$id"
  echo "${2+$id}" 1<>"$dir/$1.input"
}

feed() {
  while read -r piece && [ -n "$piece" ]; do
    cat "$dir/$job.input-$piece"
    rm -f "$dir/$job.input-$piece"
  done 2>/dev/null
}

# The exit status goes down both streams, so that it arrives after all that the process wrote.
supervise() {
  exec 7<&0 </dev/null 9>&2 2>/dev/null
  (trap - HUP INT QUIT PIPE; cd "$cwd" && eval "$environment" && detach "$@") <&7 2>&9 3>&- 4>&- 6>&- 7>&- 8>&- 9>&- &
  exec 7<&-
  leader=$!
  echo "$leader" >"$dir/$job.pid"
  wait "$leader"
  status=$?
  has_ended "$leader"
  printf '%s%s %s\n' "$ending" "$status" "$living"
  printf '%s\n' "$ending" >&9
  # By its descriptor, since the folder may be gone.
  [ -z "$takes_input" ] || echo >&8
  until [ -z "$living" ] || has_ended "$leader"; do sleep 2; done
  # Its number may soon be someone else's.
  echo 0 >"$dir/$job.pid"
}

has_ended() {
  leader=$1 family=" $1 "
  has_family_ended
}

# Adds the leader's session and all descendants to $family. $strays are those that have left its process group.
has_family_ended() {
  living='' strays='' known='' unseen='' floor=0
  ! kill -0 "-$leader" || unseen=yes
  if [ -r /proc/loadavg ]; then
    # Until process ids wrap around, those below the leader's need no look.
    read -r _ _ _ _ newest </proc/loadavg
    [ "$newest" -lt "$leader" ] || floor=$leader
    until [ "$known" = "$family" ]; do
      living='' strays='' known=$family
      for entry in /proc/[0-9]*; do
        [ "${entry#/proc/}" -lt "$floor" ] || consider "${entry#/proc/}"
      done
    done
  elif [ -z "$unseen" ] && kill -0 "$leader"; then
    # It has yet to make its group.
    living=yes strays=$leader
  fi
  # The group has a member that was not found there.
  [ -z "$unseen" ] || ! kill -0 "-$leader" || living=yes
  [ -z "$living" ]
} 2>/dev/null

consider() {
  read -r row <"/proc/$1/stat" || return
  # The id, the state, the parent, the group and the session.
  set -- "$1" ${row##*') '}
  case $family in
    *" $1 "*) ;;
    *" $3 "*) family="$family$1 " ;;
    *) [ "$5" = "$leader" ] || return; family="$family$1 " ;;
  esac
  if [ "$4" = "$leader" ]; then unseen=''; else strays="$strays $1"; fi
  # A container may never reap its zombies, and a sandbox's first process only waits for the others.
  case $2$row in Z* | *' (bwrap) '*) ;; *) living=yes ;; esac
}

# Sets $leader from the file $1. Fails if the job is over.
find_leader() { [ -e "$1" ] && patiently 20 test -s "$1" && read -r leader <"$1" && [ "$leader" -gt 1 ]; }

is_alive() { ! find_leader "$dir/$1.pid" || has_ended "$leader" || echo yes; }

terminate() {
  find_leader "$1" || return
  has_ended "$leader"
  kill -TERM "-$leader" $strays
  sleep 0.01
  patiently 10 has_family_ended
  kill -KILL "-$leader" $strays
}

# The frame `stopped` follows.
stop() {
  { exec 5>&- >/dev/null 2>&1; terminate "$dir/$1.pid"; tell "$1" stopped; } &
}

# The connection's life

# Lets the other end tell a quiet connection from a dead one.
{ while sleep 5 4>&- && [ -d "$dir" ]; do tell 0 beat; done; } </dev/null >/dev/null 2>&1 &
ticker=$!

# The janitor wakes when this shell ends, however it does, or when the next connection rings.
{
  ! read -r _ || kill -KILL $$
  kill "$ticker"
  # It may have ended with the lock in its hands.
  echo >&3
  for file in "$dir"/*.pid; do terminate "$file" & done
  wait
  for file in "$dir"/*.holds; do file=${file##*/}; [ ! -s "$dir/$file" ] || let_go "${file%.holds}"; done
  rm -rf "$dir"
} <"$dir/life" >/dev/null 2>&1 4>&- &
exec 5>"$dir/life"

# What a login printed ends here.
frame 0 beat
