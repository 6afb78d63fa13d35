package io.muster.actors.rank;

import io.muster.runtime.group.Death;
import io.muster.runtime.run.RankRun;
import java.util.function.BooleanSupplier;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.StashBuffer;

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

  private record Drained() implements Command {}

  /** What a rank does to the runtime. */
  public interface Runner {
    void learn(RankRun rankRun, Death death);

    /** Runs the program on the calling thread, which it may rename, and reports how it ended. */
    void run(RankRun rankRun);

    /** May keep a thread that has ended a program awake for a moment, or until there is another. */
    default void linger(RankRun ended, BooleanSupplier hasProgram) {}

    /** Programs cannot be run, as no thread could be started for them. */
    default void fail(Throwable cause) {}
  }

  private final ActorRef<Command> self;
  private final Runner runner;
  private final Executions executions;

  private RankActor(ActorRef<Command> self, Runner runner, Executions executions) {
    this.self = self;
    this.runner = runner;
    this.executions = executions;
  }

  static Behavior<Command> create(Runner runner, Executions executions) {
    return Behaviors.setup(
        context ->
            Behaviors.withStash(
                STASH_CAPACITY,
                new RankActor(context.getSelf(), runner, executions)::initializing));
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
            executions.start(start.rankRun());
          } else {
            return executions.drain(() -> self.tell(new Drained()))
                ? draining()
                : Behaviors.stopped();
          }
          return Behaviors.same();
        });
  }

  private static Behavior<Command> draining() {
    return Behaviors.receiveMessage(
        command -> command instanceof Drained ? Behaviors.stopped() : Behaviors.same());
  }
}
