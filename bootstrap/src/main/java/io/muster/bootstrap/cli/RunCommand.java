package io.muster.bootstrap.cli;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.launched.MpiProgram;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.program.Executable;
import io.muster.bootstrap.program.MpiDialect;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "muster run",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    customSynopsis = "muster run [options] (FILE.java | APP.jar | -cp PATH MAIN) [args...]",
    description = "Runs a program on every rank of a new job.")
final class RunCommand extends ProgramCommand {
  @Option(
      names = {"-cp", "-classpath", "--class-path"},
      paramLabel = "PATH",
      description = "The program's folders and jars. Muster's own are added.")
  @Nullable String classPath;

  @Option(
      names = "--mpi",
      paramLabel = "mpj|openmpi",
      description = "The program was written for MPJ Express, or for Open MPI's Java bindings.")
  @Nullable String mpi;

  @Override
  public int execute(Invocation invocation) throws IOException, InterruptedException {
    if (mpi == null) {
      return launch(invocation, cache -> program(List.of(), cache));
    }
    MpiDialect dialect = new MpiDialect(mpi);
    if (options.ranksPerJvm > 1) {
      throw LaunchException.usage(MpiProgram.NEEDS_OWN_JVM);
    }
    options.jvmFlags.add(dialect.jvmFlag());
    return launch(invocation, cache -> program(dialect.classPath(), cache));
  }

  private Executable program(List<Path> dialect, Cache cache)
      throws IOException, InterruptedException {
    if (words.isEmpty()) {
      throw LaunchException.usage("no program was given; name FILE.java, APP.jar or -cp PATH MAIN");
    }
    return Executable.resolve(words.get(0), classPath, dialect, cache);
  }
}
