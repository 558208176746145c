# `hook.sh EVENT` hands one hook event to the installed jev-server. It runs several times for each tool call, so on the
# usual path it starts only grep and the hook itself.

# A host that another host has started inherits its variables, so only one that names this plugin counts.
case ${CLAUDE_PLUGIN_ROOT:-none} in
"${COPILOT_PLUGIN_ROOT-}") host=copilot wiring=${COPILOT_HOME:-$HOME/.copilot}/hooks/jev-server.json ;;
"${PLUGIN_ROOT-}") host=codex wiring=${CODEX_HOME:-$HOME/.codex}/hooks.json ;;
*) host=claude wiring=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json ;;
esac

# A host may take a pipe that closes early for a failure.
ignore_the_event() {
    cat >/dev/null
    exit 0
}

case $host:$1 in
claude:* | codex:SessionStart) ;;
*:SessionStart | *:SessionEnd | *:PostToolBatch) ignore_the_event ;;
esac

# Only the user's own file makes the plugin stand back: a repository must not switch it off. Beside a project's wiring
# the server counts each event once.
if [ -f "$wiring" ] && grep -Eq "\"command\".*(jev_server/hook\.py|jev-hook)['\"\\]* $host" "$wiring"; then
    ignore_the_event
fi

# Starting jev-server is slow, so what it says to run is kept until the program changes or that command fails.
data=${CLAUDE_PLUGIN_DATA:-${XDG_CACHE_HOME:-$HOME/.cache}/jev-server-plugin}
kept=$data/$host-hook
program= known= hook=
IFS=:
set -f
for folder in $PATH "$HOME/.local/bin"; do
    case $folder in /*) [ -x "$folder/jev-server" ] && program=$folder/jev-server && break ;; esac
done
unset IFS
[ -f "$kept" ] && { read -r known && read -r hook; } <"$kept"
if [ -z "$program" ]; then
    hook=
elif [ "$known" != "$program" ] || [ "$program" -nt "$kept" ]; then
    hook=$("$program" install "$host" --print-hook </dev/null) || hook=
    mkdir -p "$data" && printf '%s\n' "$program" "$hook" >"$kept.$$" && mv -f "$kept.$$" "$kept" && rm -f "$data/told"
fi 2>/dev/null

if [ -z "$hook" ]; then
    if [ "$1" = UserPromptSubmit ] && [ ! -e "$data/told" ] && mkdir -p "$data" && touch "$data/told"; then
        read -r advice <"${0%/*}/missing.txt"
        [ $host = copilot ] && form='"type": "progress", "message"' || form='"systemMessage"'
        printf '{%s: "%s"}\n' "$form" "$advice"
    fi 2>/dev/null
    ignore_the_event
fi

# Its failure is how a headless Claude Code says that it ended unproven.
[ "$1" = SessionEnd ] && exec "${program%/*}/jev-hook" claude
eval "$hook" || rm -f "$kept"
