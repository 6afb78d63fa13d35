package io.muster.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.Program;
import io.muster.bootstrap.Muster;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.Function;

/** Runs an example with all its ranks in the test's JVM. */
public final class OneJvm {
  private OneJvm() {}

  /** Returns the lines that the example printed. */
  public static List<String> run(int ranks, Function<PrintStream, Program> example) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Muster.builder().ranks(ranks).run(example.apply(new PrintStream(bytes, true, UTF_8)));
    return bytes.toString(UTF_8).lines().toList();
  }
}
