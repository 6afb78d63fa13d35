package io.muster.actors;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.Layer;
import io.muster.actors.system.ActorSystems;
import io.muster.actors.threads.UserThreads;
import io.muster.actors.threads.WorkerPool;
import io.muster.runtime.barrier.BarrierOwner;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Scope;
import io.muster.runtime.group.Death;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.run.Engine;
import io.muster.runtime.run.EngineHost;
import io.muster.runtime.run.LocalRank;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.Whereabouts;
import io.muster.runtime.settings.Settings;
import io.muster.runtime.status.Tracer;
import io.muster.runtime.termination.OtherThreads;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ChildFailed;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.Terminated;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** An engine and its lock with no actor around them, for testing one actor at a time. */
public final class TestEngine implements EngineHost {
  public static final Duration DEADLINE = Duration.ofMinutes(1);

  public final BlockingQueue<Throwable> fatal = new LinkedBlockingQueue<>();
  public final Settings settings = Settings.defaults().with("muster.workers", "1");
  public final WorkerPool pool = new WorkerPool(settings, 1);
  public final ProgressEngine driver = new ProgressEngine(pool, fatal::add);
  public final UserThreads threads = new UserThreads(getClass().getClassLoader());
  public final Engine engine =
      new Engine(0, settings, this, driver, null, null, new Tracer(false, 0, System::nanoTime));

  /** JVM 0 of a job whose JVMs have a rank each. */
  public TestEngine(int jvms) {
    driver.drive(engine);
    driver.locked(() -> engine.begin(Collections.nCopies(jvms, 1)));
  }

  /** Returns a test kit with the dispatcher on which actors run user code. */
  public ActorTestKit testKit() {
    return ActorTestKit.create(ActorSystems.local(Behaviors.empty(), threads));
  }

  /** Starts a layer as the node would; the probe hears how it ends. */
  public static <T> TestProbe<String> start(ActorTestKit kit, Layer<T> layer) {
    TestProbe<String> lifecycle = kit.createTestProbe();
    kit.system()
        .systemActorOf(
            Behaviors.<Void>setup(
                context -> {
                  context.watch(layer.spawn(context, () -> lifecycle.ref().tell("started")));
                  return Behaviors.receive(Void.class)
                      .onSignal(
                          Terminated.class,
                          ended -> {
                            lifecycle
                                .ref()
                                .tell(
                                    ended instanceof ChildFailed failed
                                        ? "failed: " + failed.getCause().getMessage()
                                        : "stopped");
                            return Behaviors.stopped();
                          })
                      .build();
                }),
            "parent",
            Props.empty());
    return lifecycle;
  }

  public static Contact contact(int jvm) {
    return new Contact(jvm, 1, "host" + jvm, "machine" + jvm, 1, "1", "127.0.0.1", 1, 0);
  }

  /** Returns a rank that only counts the work that it has to finish. */
  public Scope scope(AtomicInteger work) {
    return new Scope() {
      @Override
      public Driver driver() {
        return driver;
      }

      @Override
      public Settings settings() {
        return settings;
      }

      @Override
      public ObjectCodec codec() {
        return new ObjectCodec(List.of(), TestEngine.class.getClassLoader(), 9);
      }

      @Override
      public Pieces encodeValue(Object value) {
        return Pieces.of(value.toString().getBytes(StandardCharsets.UTF_8));
      }

      @Override
      public Object decode(Pieces bytes) {
        return new String(bytes.toArray(), StandardCharsets.UTF_8);
      }

      @Override
      public void beginWork() {
        work.incrementAndGet();
      }

      @Override
      public void endWork() {
        work.decrementAndGet();
      }
    };
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void dial(int jvm) {}

  @Override
  public void announce(RankRun rankRun, Death death) {}

  @Override
  public void start(RankRun rankRun) {}

  @Override
  public void retire(LocalRank localRank) {}

  @Override
  public void interrupt(RankRun rankRun) {}

  @Override
  public void onEnrolled(RosterEntry entry) {}

  @Override
  public BarrierOwner startOwner(BarrierOwner.Spec spec) {
    throw new AssertionError("no rank runs here");
  }

  @Override
  public void onMessage(int jvm, MembershipMessage message) {}

  @Override
  public void onHandled(int jvm) {}

  @Override
  public long threadMark() {
    return 0;
  }

  @Override
  public OtherThreads otherThreads(long threadMark) {
    return OtherThreads.NONE;
  }

  @Override
  public Whereabouts whereIs(Thread thread) {
    return Whereabouts.UNKNOWN;
  }

  @Override
  public String hostOf(int jvm) {
    return "host" + jvm;
  }

  @Override
  public void warn(String message) {}

  @Override
  public CheckpointHost checkpoints() {
    throw new AssertionError("no Resilient loop runs here");
  }
}
