package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the programs in {@code src/mpj}, which are written for MPJ Express, on the distribution. */
class MpjTest {
  private static final Path HOME = Path.of("../examples/target/dist/muster").toAbsolutePath();

  @TempDir private static Path classes;

  @BeforeAll
  static void compile() throws IOException {
    List<String> words = new ArrayList<>(List.of("-proc:none", "-d", classes.toString()));
    try (Stream<Path> dialect = Files.list(HOME.resolve("mpi/mpj"));
        Stream<Path> lib = Files.list(HOME.resolve("lib"))) {
      words.add("-cp");
      words.add(
          Stream.concat(dialect, lib)
              .map(Path::toString)
              .collect(Collectors.joining(File.pathSeparator)));
    }
    Stream.of("Semantics", "Endings", "Recovery").forEach(name -> words.add(source(name)));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, words.toArray(new String[0]));
    assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
  }

  private static String source(String name) {
    return "src/mpj/" + name + ".java";
  }

  private static Launch.Builder run(String... words) {
    return Launch.script(HOME.resolve("bin/muster"), "run").args(words);
  }

  private static Launch.Builder mpj(int ranks, String... program) {
    return run("--mpi", "mpj", "-n", "" + ranks, "-cp", classes.toString()).args(program);
  }

  @Test
  void callsGiveTheResultsThatMpiDefines() {
    assertThat(mpj(4, "Semantics", "word").finish(0).stdout()).isEqualTo("checked\n");
  }

  @Test
  void aProfileNamesTheProgramsLinesAndItsMpiCalls() {
    Launch.Builder profiled =
        run("--profile", "--mpi", "mpj", "-n", "4", "-cp", classes.toString(), "Semantics", "word");

    assertThat(profiled.finish(0).stderr())
        .contains("on 4 ranks")
        .containsPattern(" at Semantics\\.\\S+\\(Semantics.java:\\d+\\), in \\w+\\.[A-Z]");
  }

  @Test
  void anAbortEndsRanksThatMakeNoCall() {
    assertThat(mpj(2, "Endings", "abort", "7").finish(7).stderr())
        .containsOnlyOnce("Abort was called with the code 7")
        .contains("Endings.main(Endings.java:");
  }

  @Test
  @Tag("slow")
  void anAbortNeverLooksLikeASuccessOrAStopAtACheckpoint() {
    for (String code : List.of("256", "75")) {
      assertThat(mpj(2, "Endings", "abort", code).finish(1).stderr()).contains("the code " + code);
    }
  }

  @Test
  void aDialectNeedsAJvmForEachRankAndAKnownName() {
    assertThat(run("--mpi", "mpj", "--ranks-per-jvm", "2", source("Endings")).finish(2).stderr())
        .contains("static fields");
    assertThat(run("--mpi", "mpich", source("Endings")).finish(2).stderr())
        .contains("mpj or openmpi");
  }

  @Test
  @Tag("slow")
  void aProgramWithoutTheOptionIsToldOfIt() {
    assertThat(run(source("Endings")).finish(2).stderr()).contains("--mpi mpj");
    assertThat(run("-cp", classes.toString(), "Endings").finish(2).stderr()).contains("--mpi mpj");
  }

  @Test
  @Tag("slow")
  void aSourceFileIsCompiledAgainstTheDialectAndMayEndWithoutFinalize() {
    assertThat(run("--mpi", "mpj", "-n", "2", source("Endings"), "return").finish(0).stdout())
        .contains("rank 0 of 2", "rank 1 of 2");
  }

  @Test
  @Tag("slow")
  void aDeadlockIsReportedWithTheMpiCallAndTheProgramsLine() {
    assertThat(mpj(2, "Endings", "deadlock").finish(1).stderr())
        .contains("cycle: rank 0 -> 1 -> 0")
        .contains("from 1, tag 5", "at Endings.main(Endings.java:11), in Comm.Recv");
  }

  @Test
  @Tag("slow")
  void aMismatchIsReportedWithTheMpiCallAndTheProgramsLine() {
    assertThat(mpj(2, "Endings", "mismatch").finish(1).stderr())
        .contains("ranks disagree", "Intracomm.Allreduce", "Endings.java:13");
  }

  @Test
  @Tag("slow")
  void anExitBeforeFinalizeFailsTheJob() {
    assertThat(mpj(2, "Endings", "exit").finish(1).stderr())
        .containsPattern("rank 1 on \\S+ exited with status 0");
  }

  @Test
  @Tag("slow")
  void mpiCallsInAResilientLoopSurviveADeath() {
    Launch job = mpj(2, "Recovery").finish(0);
    assertThat(job.stdout()).contains("0 has 20", "1 has 20");
    assertThat(job.stderr()).doesNotContain("communicates before");
  }
}
