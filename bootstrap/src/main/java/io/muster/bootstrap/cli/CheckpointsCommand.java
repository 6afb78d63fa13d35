package io.muster.bootstrap.cli;

import io.muster.actors.checkpoint.FileStorage;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.status.JobStatus;
import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.CheckpointName;
import io.muster.runtime.checkpoint.JobMarks;
import io.muster.runtime.checkpoint.Manifest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "muster checkpoints",
    mixinStandardHelpOptions = true,
    description =
        "Lists the checkpoints in a folder, newest first, and reads each to see whether it is sound.")
final class CheckpointsCommand implements Subcommand {
  @Parameters(paramLabel = "DIR", description = "What muster.checkpoint-dir was set to.")
  String directory = "";

  private boolean allSound = true;

  @Override
  public int execute(Invocation invocation) throws IOException {
    Path root = Path.of(directory);
    if (!Files.isDirectory(root)) {
      throw LaunchException.usage("there is no folder " + root);
    }
    boolean any = list(root, false);
    boolean runsFinished = new JobMarks(new FileStorage(root)).haveRunsFinished();
    List<Path> subfolders;
    try (Stream<Path> entries = Files.list(root)) {
      subfolders =
          entries
              .filter(
                  entry ->
                      entry.getFileName().toString().matches("(run|call)-.*")
                          && Files.isDirectory(entry))
              .sorted()
              .toList();
    }
    for (Path subfolder : subfolders) {
      System.out.println(subfolder + ":");
      any |= list(subfolder, runsFinished && subfolder.getFileName().toString().startsWith("run-"));
    }
    if (!any) {
      System.out.println("There is no checkpoint in " + root + ".");
    }
    return allSound ? ExitStatus.OK : ExitStatus.FAILED;
  }

  private boolean list(Path path, boolean runsFinished) throws IOException {
    CheckpointFolder folder = new CheckpointFolder(new FileStorage(path));
    List<CheckpointName> names = folder.begun();
    if (!names.isEmpty()) {
      row("NUMBER", "LOOP", "STEP", "RANKS", "BYTES", "STATE");
    }
    long finishedUpTo = new JobMarks(new FileStorage(path)).finishedUpTo();
    Set<String> commands = new LinkedHashSet<>();
    for (CheckpointName name : names) {
      boolean setAside = runsFinished || name.serial() <= finishedUpTo;
      Manifest manifest = null;
      String state = name.position().finished() ? "sound, finished" : "sound";
      try {
        manifest = folder.manifest(name);
        commands.add(
            (manifest.loop().program() + " " + String.join(" ", manifest.loop().arguments()))
                .strip());
        for (int rank = 0; rank < manifest.parts().size(); rank++) {
          folder.verify(manifest, rank);
        }
      } catch (IOException e) {
        // A live job may be writing it, or may have deleted it meanwhile.
        boolean counts =
            Files.exists(path.resolve(name.manifest()))
                && (manifest != null || !(e instanceof NoSuchFileException));
        allSound &= !counts;
        state =
            !counts
                ? "incomplete"
                : (e instanceof Manifest.NewerFormatException ? "unknown: " : "damaged: ")
                    + CheckpointFolder.describe(e);
      }
      row(
          name.serial(),
          name.loop(),
          name.position().step(),
          manifest == null ? "-" : manifest.parts().size(),
          manifest == null ? "-" : manifest.bytes(),
          state
              + (setAside ? ", set aside" : "")
              + (manifest == null || manifest.loop().name().isEmpty()
                  ? ""
                  : ", named " + JobStatus.printable(manifest.loop().name())));
    }
    commands.forEach(command -> System.out.println("Written by " + JobStatus.printable(command)));
    return !names.isEmpty();
  }

  private static void row(
      Object number, Object loop, Object step, Object ranks, Object bytes, String state) {
    System.out.printf("%6s %5s %10s %6s %14s  %s%n", number, loop, step, ranks, bytes, state);
  }
}
