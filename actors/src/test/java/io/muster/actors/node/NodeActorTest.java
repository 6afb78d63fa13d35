package io.muster.actors.node;

import com.typesafe.config.ConfigFactory;
import io.muster.actors.spec.Layer;
import java.time.Duration;
import java.util.List;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** The order in which the tree starts and stops, with layers that the test ends by hand. */
class NodeActorTest {
  private static final Duration NEVER = Duration.ofHours(1);
  private static final ActorTestKit KIT =
      ActorTestKit.create(
          ConfigFactory.parseString(
              """
              pekko.loglevel = OFF
              pekko.actor.testkit.typed.single-expect-default = 60s
              pekko.actor.testkit.typed.default-timeout = 60s
              pekko.actor.testkit.typed.system-shutdown-default = 60s
              pekko.actor.testkit.typed.expect-no-message-default = 30ms
              """));

  private final TestProbe<String> log = KIT.createTestProbe();
  private final Layer<String> transport = layer("transport");
  private final Layer<String> workers = layer("workers");
  private final Layer<String> ranks = layer("ranks");

  @AfterAll
  static void shutDown() {
    KIT.shutdownTestKit();
  }

  @Test
  void noLayerIsAskedToStopWhileOneThatUsesItLives() {
    ActorRef<NodeActor.Command> node = startAll(NEVER);

    node.tell(new NodeActor.Stop());
    node.tell(new NodeActor.Stop());

    expectStopOf(ranks, workers, transport);
    expect("stopped, late: []");
    log.expectTerminated(node);
    log.expectNoMessage();
  }

  @Test
  void aFailedStartUnwindsWhatHasStartedAndStartsNoMore() {
    Layer<String> broken =
        new Layer<>(
            "broken",
            "stop",
            context -> {
              throw new IllegalStateException("no port");
            });
    ActorRef<NodeActor.Command> node = spawn(NEVER, transport, workers, broken, ranks);

    expect("transport started", "workers started", "broken failed: no port");
    expectStopOf(workers, transport);
    expect("stopped, late: []");
    log.expectTerminated(node);
  }

  @Test
  void aFailingLayerIsNotRestartedAndTheRestStopInOrder() {
    startAll(NEVER);

    workers.tell("fail");

    expect("workers ended", "workers failed: lost its state");
    expectStopOf(ranks, transport);
    expect("stopped, late: []");
  }

  @Test
  void aLayerThatFailsDuringTheStopDoesNotHurryIt() {
    startAll(NEVER).tell(new NodeActor.Stop());
    expect("ranks asked to stop");

    workers.tell("fail");

    expect("workers ended");
    log.expectNoMessage();
    ranks.tell("end");
    expect("ranks ended");
    expectStopOf(transport);
    expect("stopped, late: []");
  }

  @Test
  void layersThatHangAreGivenUpOneByOneAndNamed() {
    ActorRef<NodeActor.Command> node = startAll(Duration.ofMillis(100));

    node.tell(new NodeActor.Stop());

    expect("ranks asked to stop", "workers asked to stop", "transport asked to stop");
    expect("stopped, late: [ranks, workers, transport]");
    log.expectTerminated(node);
  }

  @Test
  void aTreeThatIsTerminatedFromOutsideCountsAsFailed() {
    KIT.stop(startAll(NEVER));

    log.receiveSeveralMessages(3);
    expect("node failed: its ActorSystem was terminated", "stopped, late: []");
  }

  private ActorRef<NodeActor.Command> startAll(Duration deadline) {
    ActorRef<NodeActor.Command> node = spawn(deadline, transport, workers, ranks);
    expect("transport started", "workers started", "ranks started", "started");
    return node;
  }

  private void expectStopOf(Layer<?>... order) {
    for (Layer<?> layer : order) {
      expect(layer.name() + " asked to stop");
      log.expectNoMessage();
      (layer == ranks ? ranks : layer == workers ? workers : transport).tell("end");
      expect(layer.name() + " ended");
    }
  }

  private void expect(String... lines) {
    List.of(lines).forEach(log::expectMessage);
  }

  private void note(String line) {
    log.ref().tell(line);
  }

  private Layer<String> layer(String name) {
    return new Layer<>(
        name,
        "stop",
        context -> {
          note(name + " started");
          return Behaviors.receive(String.class)
              .onMessageEquals("end", Behaviors::stopped)
              .onMessageEquals(
                  "fail",
                  () -> {
                    throw new IllegalStateException("lost its state");
                  })
              .onMessageEquals(
                  "stop",
                  () -> {
                    note(name + " asked to stop");
                    return Behaviors.same();
                  })
              .onSignal(
                  PostStop.class,
                  signal -> {
                    note(name + " ended");
                    return Behaviors.same();
                  })
              .build();
        });
  }

  private ActorRef<NodeActor.Command> spawn(Duration deadline, Layer<?>... layers) {
    return KIT.spawn(
        NodeActor.create(
            List.of(layers),
            deadline,
            new NodeActor.Observer() {
              @Override
              public void onStarted() {
                note("started");
              }

              @Override
              public void onFailure(String layer, Throwable cause) {
                Throwable root = cause;
                while (root.getCause() != null) {
                  root = root.getCause();
                }
                note(layer + " failed: " + root.getMessage());
              }

              @Override
              public void onStopped(List<String> late) {
                note("stopped, late: " + late);
              }
            }));
  }
}
