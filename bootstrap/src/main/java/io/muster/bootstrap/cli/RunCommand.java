package io.muster.bootstrap.cli;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.program.Executable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "muster run",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    customSynopsis = "muster run [options] (FILE.java | APP.jar | -cp PATH MAIN) [args...]",
    description = "Runs a program on every rank of a new job.")
final class RunCommand implements Subcommand {
  @Mixin JobOptions options = new JobOptions();

  @Option(
      names = {"-cp", "-classpath", "--class-path"},
      paramLabel = "PATH",
      description = "The program's folders and jars. Muster's own are added.")
  @Nullable String classPath;

  @Parameters(hidden = true)
  List<String> words = new ArrayList<>();

  @Override
  public void configure(CommandLine line) {
    line.setStopAtPositional(true);
  }

  @Override
  public int execute(Invocation invocation) throws IOException, InterruptedException {
    return options.launch(invocation, 1, this::program, words.stream().skip(1).toList());
  }

  private Executable program(Cache cache) throws IOException, InterruptedException {
    if (words.isEmpty()) {
      throw LaunchException.usage("no program was given; name FILE.java, APP.jar or -cp PATH MAIN");
    }
    return Executable.resolve(words.get(0), classPath, cache);
  }
}
