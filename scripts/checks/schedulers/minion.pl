# A real Minion, on the database that the PG* variables name.
#
#   minion.pl fill JOBS      creates its schema, with that many finished jobs and a backlog
#   minion.pl work SECONDS   prints "working", and adds and works on jobs for that long
use Mojo::Base -strict, -signatures;
use Minion;
use Time::HiRes qw(sleep time);

my ($task, $amount) = @ARGV;
my $minion = Minion->new(Pg => 'postgresql://');
$minion->add_task(render => sub ($job, @) { $job->finish({note => 'private-payload'}) });

if ($task eq 'fill') {
  $minion->backend->pg->db->query(
    q{INSERT INTO minion_jobs (args, delayed, priority, task, state, finished)
      SELECT jsonb_build_array('private-payload-' || n), now(), n % 3, 'render',
             CASE WHEN n % 5 = 0 THEN 'inactive' ELSE 'finished' END::minion_state,
             CASE WHEN n % 5 > 0 THEN now() END
        FROM generate_series(1, ?) n}, $amount);
  exit;
}

$| = 1;
my $worker = $minion->worker->register;
say 'working';
for (my ($end, $round) = (time + $amount, 0); time < $end; $round++) {
  $minion->enqueue(render => ["private-payload-$round"] => {priority => $round % 3});
  if (my $job = $worker->dequeue(0)) { $job->execute }
  if ($round % 20 == 0) { $worker->register; $minion->stats }
  $minion->repair if $round % 100 == 50;
  sleep 0.05;
}
$worker->unregister;
