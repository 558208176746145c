# `perl hook.pl PYTHON... hook.py HOST` does the exchange of `hook.py`, and runs that command only if no server answers.
#
# A host starts a hook two or three times for each call, and Perl starts five times faster than Python. This file loads
# no module, not even `strict`, since each would double its time. The numbers are Linux's.

my ($script, $host) = @ARGV[-2, -1];
my $state = $ENV{JEV_STATE_DIR} || ($ENV{XDG_STATE_HOME} || "$ENV{HOME}/.local/state") . "/jev-server";
my ($AF_UNIX, $SOCK_STREAM, $SHUT_WR, $PATIENCE_S) = (1, 1, 1, 10);
my ($payload, $answer, $timed_out) = ("", "");

1 while sysread STDIN, $payload, 65536, length $payload;
$SIG{PIPE} = "IGNORE";
$SIG{ALRM} = sub { $timed_out = 1; die };
my $whole = eval {
    alarm $PATIENCE_S;
    socket my $server, $AF_UNIX, $SOCK_STREAM, 0 or die;
    connect $server, pack "S Z*", $AF_UNIX, "$state/resident/socket" or die;
    my $lines = join "\n", map { "$_=$ENV{$_}" =~ tr/\n/\x1e/r } keys %ENV;
    my $event = "$host\0$script\0\n$lines\0$payload";
    substr($event, 0, syswrite($server, $event) // die(), "") while length $event;
    shutdown $server, $SHUT_WR;
    # A server at work sends a space every two seconds.
    alarm $PATIENCE_S while sysread($server, $answer, 65536, length $answer) // die;
    1;
};
alarm 0;
if ($whole and $answer =~ /\S.*/s) {
    # Claude Code adds any output to the session's history, which makes every later step slower.
    print $& unless $host eq "claude" and $& eq "{}";
    exit;
}
open my $python, "|-", @ARGV, $timed_out ? "timeout" : () or exit 1;
print $python $payload;
exit !close $python;
