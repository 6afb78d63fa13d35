package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Job;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;
import java.util.function.Function;
import java.util.stream.Stream;

/** A program of two ranks that puts a marker in each thing that can cross between hosts. */
final class Marked {
  static final String ARGUMENT = "marker-in-an-argument";
  static final String VARIABLE = "marker-in-a-variable";
  static final String INPUT = "marker-in-the-input";
  static final String MESSAGE = "marker-in-a-message";
  static final String OUTPUT = "marker-in-the-output";
  static final String ERROR = "marker-in-an-error";

  /** Muster's own words, in what a JVM says about itself when it applies to join a job. */
  static final String JOIN = "the number of JVMs";

  /** A jar holds the names of its classes as they are. */
  static final String JAR = "hosts/Marked.class";

  private Marked() {}

  /** Returns the markers that a capture holds. */
  static List<String> foundIn(String capture) {
    return Stream.of(ARGUMENT, VARIABLE, INPUT, MESSAGE, OUTPUT, ERROR, JOIN, JAR)
        .filter(capture::contains)
        .toList();
  }

  /** Runs it under the launcher, and checks that each marker has arrived. */
  static void launch(Function<Launch.Builder, Launch> starter, String... options) {
    String[] all =
        Stream.concat(Stream.of("-x", "MARKED"), Stream.of(options)).toArray(String[]::new);
    try (Launch job =
        starter.apply(Launch.run(Marked.class, all).args(ARGUMENT).env("MARKED", VARIABLE))) {
      job.type(INPUT);
      job.assertExit(0);
      assertThat(job.stdout().lines())
          .containsExactlyInAnyOrder(OUTPUT, OUTPUT, String.join(" ", ARGUMENT, VARIABLE, INPUT));
      assertThat(job.stderr().lines()).filteredOn(ERROR::equals).hasSize(2);
    }
  }

  /** Rank 0 also prints its argument, the variable {@code MARKED} and a line of its input. */
  public static void main(String[] args) {
    Muster.run(
        rank -> {
          play(rank);
          if (rank.id() == 0 && args.length > 0) {
            String line = new Scanner(System.in, StandardCharsets.UTF_8).nextLine();
            System.out.println(String.join(" ", args[0], System.getenv("MARKED"), line));
          }
        });
  }

  private static void play(Rank rank) {
    byte[] sent = MESSAGE.getBytes(StandardCharsets.US_ASCII);
    byte[] received = new byte[sent.length];
    int other = 1 - rank.world().rank();
    rank.world().sendReceive(Slice.of(sent), other, Slice.of(received), other, 0);
    System.out.println(Arrays.equals(sent, received) ? OUTPUT : "the message was changed");
    System.err.println(ERROR);
  }

  /** The same in an elastic job. Its arguments are its own address and the seeds. */
  static final class Elastic {
    private Elastic() {}

    public static void main(String[] args) {
      try (Job job =
          Muster.builder()
              .cluster(args[0], List.of(args).subList(1, args.length))
              .secret(System.getenv("MUSTER_SECRET"))
              .minJvms(2)
              .start()) {
        job.run(Marked::play);
      }
    }
  }
}
