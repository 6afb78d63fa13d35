package io.muster.test.deploys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import io.muster.test.deploys.Draft.Piece;
import io.muster.test.launch.Sockets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Crosses two builds of a random program, in both directions. What the reader's build still has
 * must give the writer's result, and the rest must be refused. {@code -Dbuilds=N} tries more seeds.
 */
class TwoBuildsTest {
  private static final String SECRET = "a secret that both of the builds know";

  @TempDir private Path folder;

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private record Side(Draft draft, Build build) {
    List<Object> make(List<Piece> pieces) {
      return pieces.stream().map(piece -> build.call("make", piece.id(), 1L, 7L)).toList();
    }

    Muster.Builder builder() {
      return Muster.builder().classLoader(build.loader());
    }
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("builds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachOutcomeIsRightOrRefusedAndNoRenumberingIsRefused(long seed) throws Exception {
    Draft first = new Draft(seed);
    Draft second = new Draft(seed);
    second.edit();
    Side old = new Side(first, Build.of(folder, first.members()));
    Side edited = new Side(second, Build.of(folder, second.members()));

    cross(old, edited, pieces -> resume(old, edited, pieces));
    cross(edited, old, pieces -> resume(edited, old, pieces));

    String address = "127.0.0.1:" + Sockets.freePort();
    Future<Job> starting = threads.submit(old.builder().join(address, 0, 2).secret(SECRET)::start);
    try (Job one = edited.builder().join(address, 1, 2).secret(SECRET).start();
        Job zero = starting.get()) {
      cross(old, edited, pieces -> call(zero, 1, old.make(pieces)));
      cross(edited, old, pieces -> call(one, 0, edited.make(pieces)));
      cross(old, edited, pieces -> send(zero, one, old.make(pieces)));
      cross(edited, old, pieces -> send(one, zero, edited.make(pieces)));
    }
  }

  /** {@code way} takes the writer's pieces to the reader, and returns what they give there. */
  private static void cross(Side writer, Side reader, Function<List<Piece>, String> way) {
    String builds = writer.build().source() + "is read by\n" + reader.build().source();
    List<Piece> kept = new ArrayList<>();
    for (Piece piece : writer.draft().pieces()) {
      boolean ambiguous = writer.draft().hasLocalTwin(piece) || reader.draft().hasLocalTwin(piece);
      boolean readable = reader.draft().canRead(piece, writer.draft());
      if (readable && !ambiguous) {
        kept.add(piece);
        continue;
      }
      String outcome;
      try {
        outcome = way.apply(List.of(piece));
      } catch (JobFailedException refused) {
        assertThat(refused)
            .as(builds)
            .hasStackTraceContaining("Cannot decode")
            .hasStackTraceContaining(
                piece.isCode() ? "(App.java:" + writer.draft().lineOf(piece) + ")" : "App$");
        continue;
      }
      assertThat(readable).as("whether %s may cross from\n%s", piece, builds).isTrue();
      assertThat(outcome).as(builds).isEqualTo(run(writer.make(List.of(piece))));
    }
    assertThat(way.apply(kept)).as(builds).isEqualTo(run(writer.make(kept)));
  }

  private static String run(List<?> values) {
    return values.stream().map(Build::run).toList().toString();
  }

  private static String call(Job caller, int reader, List<Object> values) {
    return caller.call(rank -> run(values)).get(reader);
  }

  private String send(Job sender, Job receiver, List<Object> values) {
    Future<?> sending =
        threads.submit(() -> sender.run(rank -> rank.world().sendObject(values, 1 - rank.id(), 0)));
    String[] outcome = new String[1];
    try {
      receiver.run(
          rank ->
              outcome[0] = run(rank.world().receiveObject(List.class, 1 - rank.id(), 0).value()));
    } finally {
      awaitEnd(sending);
    }
    return outcome[0];
  }

  /** The sender's run fails with the receiver's, which has the cause. */
  private static void awaitEnd(Future<?> run) {
    try {
      run.get();
    } catch (ExecutionException e) {
      assertThat(e).hasCauseInstanceOf(JobFailedException.class);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private String resume(Side writer, Side reader, List<Piece> pieces) {
    Path saved = folder.resolve("saved" + folder.toFile().list().length);
    assertThatThrownBy(() -> loop(writer, saved, () -> writer.make(pieces), true))
        .hasStackTraceContaining("stopped halfway");
    return loop(reader, saved, () -> List.of("did not resume"), false);
  }

  private static String loop(Side side, Path saved, Supplier<List<Object>> init, boolean stops) {
    String[] outcome = new String[1];
    side.builder()
        .set("muster.checkpoint-dir", saved.toString())
        .run(
            rank -> {
              List<Object> last =
                  Resilient.run(
                      rank,
                      2,
                      4,
                      world -> init.get(),
                      (world, step, state) -> {
                        if (stops && step == 3) {
                          awaitCheckpoint(saved);
                          throw new IllegalStateException("stopped halfway");
                        }
                        return state;
                      });
              outcome[0] = run(last);
            });
    return outcome[0];
  }

  private static void awaitCheckpoint(Path saved) throws IOException, InterruptedException {
    while (true) {
      try (Stream<Path> files = Files.list(saved)) {
        if (files.anyMatch(file -> file.toString().endsWith(".manifest"))) {
          return;
        }
      }
      Thread.sleep(1);
    }
  }
}
