package io.muster.test.compare;

import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Props;

/**
 * Eight bytes to and fro between plain actors in two JVMs, over Artery TCP on loopback with Pekko's
 * default tuning. Without arguments it is the side that answers; given that side's path, it is the
 * side that times.
 */
public final class PekkoPingPong {
  private static final String LISTENING = "listening at ";
  private static final String MEDIAN = "median us ";
  private static final long WARM_UP_NANOS = Duration.ofSeconds(6).toNanos();
  private static final int SAMPLES = 2000;

  private PekkoPingPong() {}

  /** Starts both JVMs and returns the median round trip. */
  static double medianMicros() throws IOException, InterruptedException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    String main = PekkoPingPong.class.getName();
    try (Child pong = new Child(List.of(java, "-cp", classPath, main));
        Child ping = new Child(List.of(java, "-cp", classPath, main, pong.awaitLine(LISTENING)))) {
      return Double.parseDouble(ping.awaitLine(MEDIAN));
    }
  }

  public static void main(String[] args) throws IOException {
    String config =
        """
        pekko.loglevel = ERROR
        pekko.daemonic = on
        pekko.actor.provider = remote
        pekko.coordinated-shutdown.run-by-jvm-shutdown-hook = off
        pekko.remote.artery { transport = tcp, canonical { hostname = "127.0.0.1", port = 0 } }
        """;
    ActorSystem system =
        ActorSystem.create(
            "pingpong", ConfigFactory.parseString(config).withFallback(ConfigFactory.load()));
    try {
      if (args.length == 0) {
        system.actorOf(Props.create(Pong.class, Pong::new), "pong");
        var address = ((ExtendedActorSystem) system).provider().getDefaultAddress();
        System.out.println(LISTENING + address + "/user/pong");
        // Standard input ends with the parent, however that ends.
        System.in.transferTo(OutputStream.nullOutputStream());
      } else {
        ActorRef pong =
            system
                .actorSelection(args[0])
                .resolveOne(Duration.ofSeconds(30))
                .toCompletableFuture()
                .join();
        CompletableFuture<Double> median = new CompletableFuture<>();
        system.actorOf(Props.create(Ping.class, () -> new Ping(pong, median)));
        System.out.println(MEDIAN + median.join());
      }
    } finally {
      var unused = system.terminate();
    }
  }

  private static final class Pong extends AbstractActor {
    @Override
    public Receive createReceive() {
      return receiveBuilder()
          .match(byte[].class, ball -> getSender().tell(ball, getSelf()))
          .build();
    }
  }

  private static final class Ping extends AbstractActor {
    private final ActorRef pong;
    private final CompletableFuture<Double> median;
    private final double[] micros = new double[SAMPLES];
    private final long start = System.nanoTime();
    private long sent = start;
    private int count;

    Ping(ActorRef pong, CompletableFuture<Double> median) {
      this.pong = pong;
      this.median = median;
    }

    @Override
    public void preStart() {
      pong.tell(new byte[8], getSelf());
    }

    @Override
    public Receive createReceive() {
      return receiveBuilder().match(byte[].class, this::onReturn).build();
    }

    private void onReturn(byte[] ball) {
      long now = System.nanoTime();
      if (now - start > WARM_UP_NANOS) {
        micros[count++] = (now - sent) / 1e3;
      }
      sent = now;
      if (count < SAMPLES) {
        pong.tell(ball, getSelf());
      } else {
        Arrays.sort(micros);
        median.complete(Scoreboard.median(micros));
      }
    }
  }
}
