package io.muster.test.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.Communicator;
import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Programs that several tests of the launcher run. */
public final class Programs {
  private Programs() {}

  /** Waits for a line of standard input, or its end. */
  static String readLine() throws IOException {
    return new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
  }

  /** Each rank prints its arguments. */
  public static final class Echo {
    private Echo() {}

    public static void main(String[] args) {
      Muster.run(rank -> System.out.println(rank.id() + " " + List.of(args)));
    }
  }

  /** Says "ready". The others then wait for rank 0, which waits for input; all add up their ids. */
  public static final class Waiter {
    private Waiter() {}

    public static void main(String[] args) {
      Muster.run(Waiter::await);
    }

    private static void await(Rank rank) throws IOException {
      Communicator world = rank.world();
      int next = (world.rank() + 1) % world.size();
      world.sendReceive(
          Slice.of(new int[1]), next, Slice.of(new int[1]), Communicator.ANY_SOURCE, 0);
      world.barrier();
      if (world.rank() == 0) {
        System.out.println("ready");
        readLine();
        for (int other = 1; other < world.size(); other++) {
          world.send(Slice.of(new int[1]), other, 7);
        }
      } else {
        world.receive(Slice.of(new int[1]), 0, 7);
      }
      System.out.println("sum " + world.allReduce(rank.id(), Op.SUM));
    }
  }

  /**
   * Takes steps until the file named by its second argument exists. After a death it does what the
   * first says: {@code shrink}, {@code repair} or {@code spawn}. It prints each world it is in.
   */
  public static final class Survivor {
    private Survivor() {}

    public static void main(String[] args) {
      Muster.run(rank -> survive(rank, args[0], Path.of(args[1])));
    }

    private static void survive(Rank rank, String how, Path end) throws InterruptedException {
      Communicator world = rank.world();
      while (true) {
        try {
          List<Integer> ids = world.allGatherObject(rank.id());
          List<Long> pids = world.allGatherObject(ProcessHandle.current().pid());
          world.barrier();
          if (world.rank() == 0) {
            System.out.println("world " + ids + " pids " + pids);
          }
          while (world.allReduce(Files.exists(end) ? 1 : 0, Op.MAX) == 0) {
            Thread.sleep(20);
          }
          System.out.println("done " + rank.id() + (rank.isSpawned() ? " spawned" : ""));
          return;
        } catch (RankFailedException | RevokedException e) {
          world.revoke();
          world =
              switch (how) {
                case "repair" -> world.repair();
                case "spawn" -> world.shrink().spawn(1);
                default -> world.shrink();
              };
        }
      }
    }
  }

  /** Joins a job at {@code HOST:PORT INDEX JVMS}, and counts its ranks for each line of input. */
  public static final class Replica {
    static final String SECRET = "a secret for the tests and nothing else";

    private Replica() {}

    public static void main(String[] args) throws IOException {
      Muster.Builder builder = Muster.builder();
      if (args.length > 0) {
        builder.join(args[0], Integer.parseInt(args[1]), Integer.parseInt(args[2])).secret(SECRET);
      }
      BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      try (Job job = builder.start()) {
        System.out.println("joined");
        while (in.readLine() != null) {
          try {
            System.out.println("ranks " + job.call(Rank::id));
          } catch (JobFailedException e) {
            System.out.println("failed: " + e.getMessage());
          }
        }
      }
    }
  }
}
