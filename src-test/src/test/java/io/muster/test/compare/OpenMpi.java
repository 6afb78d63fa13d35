package io.muster.test.compare;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Builds the C twins, each on first use, and makes the command lines that run them. */
final class OpenMpi {
  static final String NAME = "Open MPI";
  static final String SHARED_MEMORY = "self,sm";

  /** As the JIT compiler does, use this processor's instructions and round every product. */
  private static final List<String> COMPILER_FLAGS =
      List.of("-O3", "-march=native", "-ffp-contract=off", "-Wall");

  private final Path sources;
  private final Path binaries;
  private final Map<String, Path> built = new HashMap<>();

  OpenMpi(Path sources, Path binaries) {
    this.sources = sources;
    this.binaries = binaries;
  }

  /**
   * Returns a command that runs a twin.
   *
   * @param transports the value of Open MPI's {@code btl} parameter
   */
  List<String> command(
      int ranks, String transports, List<String> options, String twin, List<String> arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(find("mpirun"), "-n", String.valueOf(ranks)));
    command.addAll(List.of("--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", transports));
    command.addAll(List.of("--mca", "btl_tcp_if_include", "lo"));
    command.addAll(options);
    command.add(build(twin).toString());
    command.addAll(arguments);
    return command;
  }

  private Path build(String twin) throws IOException, InterruptedException {
    if (!built.containsKey(twin)) {
      Path binary = Files.createDirectories(binaries).resolve(twin);
      String source = sources.resolve(twin + ".c").toString();
      List<String> command = new ArrayList<>();
      String mpicc = find("mpicc");
      // A packaged wrapper often names the compiler it was built with, which may not be installed.
      String compiler = Child.run(List.of(mpicc, "--showme:command")).strip().split(" ", 2)[0];
      if (!Files.isExecutable(Path.of(compiler)) && onPath(compiler).findAny().isEmpty()) {
        command.addAll(List.of("env", "OMPI_CC=cc"));
      }
      command.add(mpicc);
      command.addAll(COMPILER_FLAGS);
      command.addAll(List.of("-o", binary.toString(), source, "-lm"));
      Child.run(command);
      built.put(twin, binary);
    }
    return built.get(twin);
  }

  private static String find(String tool) {
    String home = System.getenv().getOrDefault("MPI_HOME", "");
    Stream<Path> found =
        home.isEmpty()
            ? onPath(tool)
            : Stream.of(Path.of(home, "bin", tool)).filter(Files::isExecutable);
    return found
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "there is no %s %s; install Open MPI 5 and set MPI_HOME to its folder"
                        .formatted(tool, home.isEmpty() ? "on PATH" : "in " + home + "/bin")))
        .toString();
  }

  private static Stream<Path> onPath(String tool) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
        .map(folder -> Path.of(folder, tool))
        .filter(Files::isExecutable);
  }
}
