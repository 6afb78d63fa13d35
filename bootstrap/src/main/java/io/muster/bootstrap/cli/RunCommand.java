package io.muster.bootstrap.cli;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.program.Executable;
import java.io.IOException;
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

  @Override
  public int execute(Invocation invocation) throws IOException, InterruptedException {
    return launch(invocation, this::program);
  }

  private Executable program(Cache cache) throws IOException, InterruptedException {
    if (words.isEmpty()) {
      throw LaunchException.usage("no program was given; name FILE.java, APP.jar or -cp PATH MAIN");
    }
    return Executable.resolve(words.get(0), classPath, cache);
  }
}
