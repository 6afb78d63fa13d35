package io.muster.bootstrap.cli;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.program.Executable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Unmatched;

@Command(
    name = "muster bench",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    customSynopsis = "muster bench [options] [the benchmark's options]",
    description = "Measures Muster on your hosts, on two ranks unless -n says otherwise.")
final class BenchCommand implements Subcommand {
  private static final String MAIN_CLASS = "io.muster.examples.bench.Bench";

  @Mixin JobOptions options = new JobOptions();

  @Unmatched List<String> benchArguments = new ArrayList<>();

  @Override
  public void configure(CommandLine line) {
    line.setUnmatchedArgumentsAllowed(true);
  }

  @Override
  public int moreHelp(Invocation invocation) throws IOException, InterruptedException {
    System.out.println();
    return new JobOptions().launch(invocation, 1, BenchCommand::program, List.of("--help"));
  }

  @Override
  public int execute(Invocation invocation) throws IOException, InterruptedException {
    return options.launch(invocation, 2, BenchCommand::program, benchArguments);
  }

  private static Executable program(Cache unused) throws IOException {
    return Examples.locate().executable("bench", MAIN_CLASS);
  }
}
