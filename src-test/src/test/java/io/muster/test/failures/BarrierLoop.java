package io.muster.test.failures;

import io.muster.Communicator;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.bootstrap.Muster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.stream.Stream;

/**
 * A program that passes barriers and recovers from every death: {@code HOW RANKS FOLDER}, where
 * {@code HOW} is {@code shrink}, {@code spawn} or {@code repair}. Given {@code PORT INDEX} too, it
 * meets its peers without a launcher.
 *
 * <p>Files in the folder steer it. With {@code end} it ends, and while {@code hold-PID} exists that
 * process keeps out of a recovery, so that the others stay in it.
 */
public final class BarrierLoop {
  /** What rank 0 prints whenever it changes. */
  static final String WORLD = "^world ids \\[(.*)] pids \\[(.*)] $";

  private static final long PID = ProcessHandle.current().pid();

  private final String how;
  private final int ranks;
  private final Path folder;

  /** A line that matches {@link #WORLD}. */
  record World(List<Long> ids, List<Long> pids) {
    static World of(MatchResult line) {
      return new World(numbers(line.group(1)), numbers(line.group(2)));
    }

    private static List<Long> numbers(String list) {
      return Stream.of(list.split(", ", -1)).map(Long::valueOf).toList();
    }
  }

  private record Standing(int id, long pid, boolean ends) {}

  private BarrierLoop(String[] args) {
    how = args[0];
    ranks = Integer.parseInt(args[1]);
    folder = Path.of(args[2]);
  }

  public static void main(String[] args) {
    System.out.println("starting " + PID);
    BarrierLoop loop = new BarrierLoop(args);
    Muster.Builder builder = Muster.builder();
    if (args.length > 3) {
      builder
          .join("127.0.0.1:" + args[3], Integer.parseInt(args[4]), loop.ranks)
          .secret("a secret for the tests and nothing else");
    }
    builder.run(loop::run);
  }

  private void run(Rank rank) throws InterruptedException {
    Communicator world = rank.world();
    while (true) {
      // A death between shrink and spawn leaves the world short.
      while (how.equals("spawn") && world.size() < ranks) {
        world = world.spawn(ranks - world.size());
      }
      try {
        passBarriers(rank, world);
        System.out.println("done " + rank.id() + " of " + world.size());
        return;
      } catch (RankFailedException | RevokedException e) {
        world.revoke();
        while (Files.exists(folder.resolve("hold-" + PID))) {
          Thread.sleep(10);
        }
        System.out.println("recovering " + PID);
        Communicator broken = world;
        world = how.equals("repair") ? broken.repair() : broken.shrink();
        broken.close();
      }
    }
  }

  private void passBarriers(Rank rank, Communicator world) throws InterruptedException {

    String shown = "";
    while (true) {
      for (int i = 0; i < 5; i++) {
        world.barrier();
      }
      List<Standing> all =
          world.allGatherObject(new Standing(rank.id(), PID, Files.exists(folder.resolve("end"))));

      String line =
          "world ids %s pids %s "
              .formatted(
                  all.stream().map(Standing::id).toList(),
                  all.stream().map(Standing::pid).toList());
      if (world.rank() == 0 && !line.equals(shown)) {
        System.out.println(line);
        shown = line;
      }
      if (all.stream().anyMatch(Standing::ends)) {
        return;
      }
      Thread.sleep(20);
    }
  }
}
