package io.muster.actors.rank;

import io.muster.runtime.group.Death;
import io.muster.runtime.run.RankRun;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.StashBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One rank: initializing, then running, then draining. It owns the threads of the rank's programs,
 * and is the only way by which a failure notice reaches them.
 *
 * <p>Until its first program starts, a rank has no world to apply a notice to, so notices are
 * stashed. They are applied, in order, before that program's first instruction.
 */
public final class RankActor {
  /** More deaths than a job has JVMs and ranks. */
  private static final int STASH_CAPACITY = 1 << 20;

  public sealed interface Command {}

  public record Notice(RankRun rankRun, Death death) implements Command {}

  public record Start(RankRun rankRun) implements Command {}

  /** Interrupt the programs, and stop once they have ended. */
  public record Drain() implements Command {}

  /** Comes only to a rank that is draining, so that a call's end wakes no thread. */
  private record Ended() implements Command {}

  /** What a rank does to the runtime. */
  public interface Runner {
    void learn(RankRun rankRun, Death death);

    /** Runs the program on the calling thread, and reports how it ended. */
    void run(RankRun rankRun);
  }

  private final ActorRef<Command> self;
  private final Runner runner;
  private final Executor threads;

  /** Each removes itself. */
  private final Set<Execution> executions = ConcurrentHashMap.newKeySet();

  private volatile boolean draining;

  private RankActor(ActorRef<Command> self, Runner runner, Executor threads) {
    this.self = self;
    this.runner = runner;
    this.threads = threads;
  }

  public static Behavior<Command> create(Runner runner, Executor threads) {
    return Behaviors.setup(
        context ->
            Behaviors.withStash(
                STASH_CAPACITY, new RankActor(context.getSelf(), runner, threads)::initializing));
  }

  private Behavior<Command> initializing(StashBuffer<Command> stash) {
    return Behaviors.receiveMessage(
        command -> {
          if (command instanceof Drain) {
            return Behaviors.stopped();
          }
          stash.stash(command);
          return command instanceof Start ? stash.unstashAll(running()) : Behaviors.same();
        });
  }

  private Behavior<Command> running() {
    return Behaviors.receiveMessage(
        command -> {
          if (command instanceof Notice notice) {
            runner.learn(notice.rankRun(), notice.death());
          } else if (command instanceof Start start) {
            Execution execution = new Execution(start.rankRun());
            executions.add(execution);
            threads.execute(execution);
          } else {
            draining = true;
            executions.forEach(Execution::interrupt);
            return draining();
          }
          return Behaviors.same();
        });
  }

  private Behavior<Command> draining() {
    if (executions.isEmpty()) {
      return Behaviors.stopped();
    }
    return Behaviors.receiveMessage(
        command -> executions.isEmpty() ? Behaviors.stopped() : Behaviors.same());
  }

  /** One program on one pooled thread, which an interrupt must not follow to its next use. */
  private final class Execution implements Runnable {
    private final RankRun rankRun;
    private @Nullable Thread thread;
    private boolean interrupted;

    Execution(RankRun rankRun) {
      this.rankRun = rankRun;
    }

    @Override
    public void run() {
      occupy(Thread.currentThread());
      try {
        runner.run(rankRun);
      } finally {
        occupy(null);
        executions.remove(this);
        if (draining) {
          self.tell(new Ended());
        }
      }
    }

    private synchronized void occupy(@Nullable Thread current) {
      thread = current;
      if (interrupted) {
        interrupt();
      }
    }

    synchronized void interrupt() {
      interrupted = true;
      if (thread != null) {
        thread.interrupt();
      }
    }
  }
}
