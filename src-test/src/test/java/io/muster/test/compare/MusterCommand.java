package io.muster.test.compare;

import io.muster.examples.bench.Bench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Makes the command lines of Muster's side. Another distribution may lack an example or have an
 * older benchmark, so it is given this checkout's to {@code run}.
 */
final class MusterCommand {
  private final Path root;
  private final Path distribution;
  private final Optional<Path> other;
  private final List<String> launcherOptions;

  MusterCommand(Path root, Optional<Path> other, List<String> launcherOptions) {
    this.root = root;
    this.distribution = root.resolve("examples/target/dist/muster");
    this.other = other;
    this.launcherOptions = launcherOptions;
  }

  /** Returns the name by which {@code muster example} and the C twins know a program. */
  static String name(Class<?> example) {
    return example.getSimpleName().toLowerCase(Locale.ROOT);
  }

  List<String> example(List<String> options, Class<?> example, List<String> arguments) {
    return other.isPresent()
        ? run(options, examples(), example, arguments)
        : command("example", options, List.of(name(example)), arguments);
  }

  /** Returns a command that runs a program of this package. */
  List<String> program(List<String> options, Class<?> main, List<String> arguments) {
    return run(options, root.resolve("src-test/target/compare").toString(), main, arguments);
  }

  /** Runs the benchmark, and returns its figures. */
  Figures bench(List<String> options, List<String> arguments)
      throws IOException, InterruptedException {
    Path csv = Files.createTempFile("muster-compare", ".csv");
    try {
      List<String> command =
          other.isPresent()
              ? run(options, examples(), Bench.class, arguments)
              : command("bench", options, List.of(), arguments);
      command.addAll(List.of("--csv", csv.toString()));
      Child.run(command);
      return new Figures(Files.readString(csv));
    } finally {
      Files.delete(csv);
    }
  }

  private String examples() {
    return distribution.resolve("examples") + "/*";
  }

  private List<String> run(
      List<String> options, String classPath, Class<?> main, List<String> arguments) {
    return command("run", options, List.of("-cp", classPath, main.getName()), arguments);
  }

  private List<String> command(
      String subcommand, List<String> options, List<String> program, List<String> arguments) {
    // Not the checkout's own script, which could start a build in the middle of a timed run.
    Path muster = other.orElse(distribution.resolve("bin/muster"));
    List<String> command = new ArrayList<>(List.of(muster.toString(), subcommand));
    List.of(launcherOptions, options, program, arguments).forEach(command::addAll);
    return command;
  }
}
