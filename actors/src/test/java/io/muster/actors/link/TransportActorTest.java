package io.muster.actors.link;

import static io.muster.actors.TestEngine.DEADLINE;
import static io.muster.actors.TestEngine.contact;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.TestEngine;
import io.muster.actors.progress.ProgressThread;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.Layer;
import io.muster.runtime.group.Death;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TransportActorTest {
  private final TestEngine jvm = new TestEngine(3);
  private final ActorTestKit kit = jvm.testKit();

  @AfterEach
  void stop() {
    kit.shutdownTestKit();
    jvm.threads.stop(DEADLINE);
  }

  private final TestProbe<String> seen = kit.createTestProbe();
  private final Set<Integer> delivering = ConcurrentHashMap.newKeySet();
  private volatile Network.Listener listener;
  private final Layer<TransportActor.Command> transport =
      TransportActor.layer(
          jvm.driver,
          (context, given) -> {
            listener = given;
            return new RecordingNetwork();
          },
          (peer, overdue) -> seen.ref().tell("down " + peer + (overdue ? " overdue" : "")));

  private final class RecordingNetwork implements Network {
    @Override
    public void begin(Contact self) {
      seen.ref().tell("begin");
    }

    @Override
    public void admit(Contact peer) {
      seen.ref().tell("admit " + peer.jvm());
    }

    @Override
    public void dial(int peer) {
      seen.ref().tell("dial " + peer);
    }

    @Override
    public void drop(int peer) {
      seen.ref().tell("drop " + peer);
    }

    @Override
    public boolean isDelivering(int peer) {
      return delivering.contains(peer);
    }

    @Override
    public void close(boolean freeMemory) {
      seen.ref().tell(freeMemory ? "close and free" : "close");
    }
  }

  private TestProbe<String> start() {
    TestProbe<String> lifecycle = TestEngine.start(kit, transport);
    lifecycle.expectMessage(DEADLINE, "started");
    return lifecycle;
  }

  private void expect(String... events) {
    assertThat(seen.receiveSeveralMessages(events.length, DEADLINE)).containsExactly(events);
  }

  @Test
  void aLinkIsOpenedOnDemandAndNeverToThisJvm() {
    start();
    transport.tell(new TransportActor.Begin(contact(0)));
    transport.tell(new TransportActor.Admit(contact(0)));
    transport.tell(new TransportActor.Admit(contact(1)));
    transport.tell(new TransportActor.Open(0));
    transport.tell(new TransportActor.Open(1));
    expect("begin", "admit 1", "dial 1");
  }

  @Test
  void aBrokenLinkIsReportedAndResumed() {
    start();
    listener.onBroken(2);
    listener.onUnreachable(2, true);
    expect("down 2", "dial 2", "down 2 overdue");
  }

  @Test
  void theLinkOfADeadJvmIsClosedAndNeverResumed() {
    start();
    jvm.driver.locked(() -> jvm.engine.markFailed(Death.ofJvm(1, "died"), false));
    listener.onBroken(1);
    transport.tell(new TransportActor.Open(1));
    transport.tell(new TransportActor.Close(1));
    expect("drop 1");
  }

  @Test
  void aStopGoesOnServingLinksUntilEveryPeerHasItsMessagesOrHasDeparted() {
    TestProbe<String> lifecycle = start();
    delivering.addAll(List.of(1, 2));
    transport.askToStop();
    transport.tell(new TransportActor.Departed(1));
    transport.tell(new TransportActor.Open(2));
    expect("dial 2");
    delivering.remove(2);
    expect("close and free");
    lifecycle.expectMessage(DEADLINE, "stopped");
  }

  @Test
  void aPortThatCannotBeBoundFailsTheLayer() {
    Layer<TransportActor.Command> unbound =
        TransportActor.layer(
            jvm.driver,
            (context, given) -> {
              throw new IOException("in use");
            },
            (peer, overdue) -> {});
    assertThat(TestEngine.start(kit, unbound).receiveMessage(DEADLINE)).startsWith("failed");
  }

  @Test
  void aFailureOfTheProgressThreadEndsThisJvmsPart() throws Exception {
    start();
    Pipe pipe = Pipe.open();
    try (Pipe.SourceChannel source = pipe.source();
        Pipe.SinkChannel sink = pipe.sink()) {
      source
          .configureBlocking(false)
          .register(
              jvm.driver.progress().selector(),
              SelectionKey.OP_READ,
              new ProgressThread.Sleeper() {
                @Override
                public void arm() {}

                @Override
                public void onReady() {
                  throw new IllegalStateException("broken link");
                }
              });
      sink.write(ByteBuffer.allocate(1));
      jvm.driver.progress().wake();
      assertThat(jvm.fatal.poll(1, TimeUnit.MINUTES)).hasMessage("broken link");
    }
  }
}
