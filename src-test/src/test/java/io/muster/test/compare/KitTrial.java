package io.muster.test.compare;

import io.muster.examples.Hello;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Times the life of a test kit beside that of a launched job of the same size. */
final class KitTrial {
  private static final Target TARGET =
      Target.ratio("Test kit, 3 nodes from start to stop", "s", "hello, 3 JVMs", 0.2);

  private final Path root;
  private final MusterCommand muster;
  private final Scoreboard board;
  private boolean built;

  KitTrial(Path root, MusterCommand muster, Scoreboard board) {
    this.root = root;
    this.muster = muster;
    this.board = board;
  }

  void run() throws IOException, InterruptedException {
    if (!built) {
      // The distribution does not hold the kit.
      Child.run(
          List.of(
              "mvn",
              "-B",
              "-q",
              "-Dquick",
              "-f",
              root.toString(),
              "-pl",
              "src-test/testkit",
              "-am",
              "compile"));
      built = true;
    }
    String classPath =
        root.resolve("src-test/testkit/target/classes")
            + File.pathSeparator
            + root.resolve("examples/target/dist/muster/lib")
            + "/*";
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Path source = root.resolve("src-test/src/test/java/io/muster/test/compare/KitCycles.java");
    String printed = Child.run(List.of(java, "-cp", classPath, source.toString()));
    double kit = Double.parseDouble(printed.substring(printed.lastIndexOf("median ") + 7).strip());
    board.add(
        TARGET,
        kit,
        Child.time(muster.example(List.of("-n", "3"), Hello.class, List.of())).seconds());
  }
}
