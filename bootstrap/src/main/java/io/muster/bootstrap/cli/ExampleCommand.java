package io.muster.bootstrap.cli;

import io.muster.bootstrap.cli.Examples.Example;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.LaunchException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
    name = "muster example",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    customSynopsis = "muster example [options] NAME [args...]",
    description = "Runs an example. Without NAME, lists them; NAME --help describes one.")
final class ExampleCommand extends ProgramCommand {
  @Override
  public int execute(Invocation invocation) throws IOException, InterruptedException {
    Examples examples = Examples.locate();
    List<Example> all = examples.list();
    if (words.isEmpty()) {
      int width = all.stream().mapToInt(example -> example.name().length()).max().orElse(0);
      all.forEach(
          example ->
              System.out.println(
                  example.name()
                      + " ".repeat(width + 2 - example.name().length())
                      + example.description()));
      return ExitStatus.OK;
    }
    Example chosen = find(all, words.get(0));
    return launch(invocation, cache -> examples.executable(chosen.name(), chosen.mainClass()));
  }

  private static Example find(List<Example> all, String name) {
    for (Example example : all) {
      if (example.name().equals(name)) {
        return example;
      }
    }
    throw LaunchException.usage(
        "there is no example '%s'; there are %s"
            .formatted(name, all.stream().map(Example::name).collect(Collectors.joining(", "))));
  }
}
