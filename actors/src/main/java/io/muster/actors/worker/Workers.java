package io.muster.actors.worker;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.spec.Layer;
import io.muster.actors.threads.UserDispatcher;
import io.muster.actors.threads.WorkerPool;
import io.muster.runtime.event.Work;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Terminated;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** The {@code workers} layer: starts a {@link Worker} whenever the pool asks for one. */
public final class Workers {
  private static final Duration RECHECK = Duration.ofMillis(5);

  public sealed interface Command {}

  private record StartWorker() implements Command {}

  private record Stop() implements Command {}

  private final ActorContext<Command> context;
  private final ProgressEngine driver;
  private final WorkerPool pool;
  private final Consumer<String> log;
  private long started;
  private boolean interrupted;
  private boolean leaving;

  private Workers(
      ActorContext<Command> context, ProgressEngine driver, WorkerPool pool, Consumer<String> log) {
    this.context = context;
    this.driver = driver;
    this.pool = pool;
    this.log = log;
  }

  public static Layer<Command> layer(ProgressEngine driver, WorkerPool pool, Consumer<String> log) {
    return new Layer<>(
        "workers",
        new Stop(),
        context -> {
          ActorRef<Command> self = context.getSelf();
          driver.locked(() -> pool.startWorkersBy(() -> self.tell(new StartWorker())));
          Workers workers = new Workers(context, driver, pool, log);
          return Behaviors.receive(Command.class)
              .onMessage(StartWorker.class, startWorker -> workers.onStartWorker())
              .onMessage(Stop.class, stop -> workers.onStop())
              .onSignal(Terminated.class, gone -> workers.stopIfAllLeft())
              .build();
        });
  }

  private Behavior<Command> onStartWorker() {
    if (!leaving) {
      context.watch(
          context.spawn(
              Worker.create(driver, pool, log),
              String.valueOf(started++),
              UserDispatcher.SELECTOR));
    }
    return Behaviors.same();
  }

  /**
   * Interrupts the running work, and lets the workers leave once the pool is idle. The runs have
   * ended by now, but the callbacks that report their end must still run.
   */
  private Behavior<Command> onStop() {
    driver.locked(
        () -> {
          if (!interrupted) {
            interrupted = true;
            pool.interrupt();
          }
          leaving = pool.isIdle();
          if (leaving) {
            pool.close(this::runAlone);
          }
        });
    if (!leaving) {
      context.scheduleOnce(RECHECK, context.getSelf(), new Stop());
      return Behaviors.same();
    }
    context
        .getChildren()
        .forEach(child -> child.<Worker.Command>unsafeUpcast().tell(new Worker.Leave()));
    return stopIfAllLeft();
  }

  /**
   * Runs work on a thread of its own, after the workers have left. An event that joins events of
   * two jobs may have its callbacks in this job, and settle after this job has closed.
   */
  private void runAlone(Work work) {
    Runnable body =
        () -> {
          try {
            work.run();
          } finally {
            driver.locked(work::finish);
          }
        };
    Thread thread = new Thread(null, body, "muster-callback", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(work.scope().codec().classLoader());
    thread.start();
  }

  private Behavior<Command> stopIfAllLeft() {
    return leaving && context.getChildren().isEmpty() ? Behaviors.stopped() : Behaviors.same();
  }
}
