package io.muster.actors.system;

import static io.muster.actors.TestEngine.DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.security.Secret;
import io.muster.actors.threads.UserThreads;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.pekko.actor.SystemGuardian;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.Test;

/** The stream that never ends comes of a race inside Pekko, so a stand-in plays its part here. */
class RemotingDeadlineTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Test
  void aSystemEndsThoughItsRemotingNeverReportsThatItHas() throws InterruptedException {
    ActorSystem<Void> system =
        ActorSystems.local(Behaviors.empty(), new UserThreads(getClass().getClassLoader()));
    Semaphore registered = new Semaphore(0);
    system.systemActorOf(
        Behaviors.setup(
            context -> {
              Adapter.toClassic(context)
                  .parent()
                  .tell(
                      SystemGuardian.RegisterTerminationHook$.MODULE$,
                      Adapter.toClassic(context.getSelf()));
              registered.release();
              return Behaviors.ignore();
            }),
        "remoting-terminator",
        Props.empty());
    registered.acquire();
    RemotingDeadline.setOn(system);

    system.terminate();

    assertThat(system.getWhenTerminated()).succeedsWithin(DEADLINE);
  }

  @Test
  void aClusteredSystemHasBothActorsWhereTheyAreLookedFor() {
    ClusterSpec spec = new ClusterSpec(0, 1, Secret.random(), LOOPBACK, DEADLINE);
    ActorSystem<Void> system = ActorSystems.clustered(Behaviors.empty(), spec, null);
    try {
      for (String path : List.of(RemotingDeadline.TERMINATOR, "/system/remoting-deadline")) {
        assertThat(system.classicSystem().actorSelection(path).resolveOne(DEADLINE))
            .succeedsWithin(DEADLINE);
      }
    } finally {
      system.terminate();
    }
  }
}
