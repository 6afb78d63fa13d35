package io.muster.bootstrap.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command whose options end at a program's name. What follows reaches that program as typed. */
abstract class ProgramCommand implements Subcommand {
  @Mixin JobOptions options = new JobOptions();

  /** The program's name, then its arguments. */
  @Parameters(hidden = true)
  List<String> words = new ArrayList<>();

  @Override
  public final void configure(CommandLine line) {
    line.setStopAtPositional(true);
  }

  /** Returns the exit status. */
  final int launch(Invocation invocation, JobOptions.Source program)
      throws IOException, InterruptedException {
    return options.launch(invocation, 1, program, words.stream().skip(1).toList());
  }
}
