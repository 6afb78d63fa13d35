package io.muster.test.checkpoints;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Program;
import io.muster.test.LocalJob;
import io.muster.test.launch.Commands;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** For tests of jobs that follow each other in one folder, and of what they print. */
abstract class Jobs {
  static final String COMMAND = "sun.java.command";

  final Map<String, String> settings = new ConcurrentHashMap<>();
  Folder folder;

  private final String realCommand = System.getProperty(COMMAND);
  private final PrintStream realErr = System.err;
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @BeforeEach
  void prepare(@TempDir Path parent) {
    folder = new Folder(parent.resolve("new/saved"));
    settings.put("muster.checkpoint-dir", folder.path().toString());
    System.setProperty(COMMAND, "Solver --size 3 100%é\n");
    System.setErr(new PrintStream(err, true, UTF_8));
  }

  @AfterEach
  void restore() {
    System.setProperty(COMMAND, realCommand);
    System.setErr(realErr);
  }

  LocalJob start(int ranks) {
    err.reset();
    return LocalJob.start(LocalJob.Link.IN_JVM, settings, null, ranks);
  }

  void run(int ranks, Program program) {
    try (LocalJob job = start(ranks)) {
      job.run(program);
    }
  }

  void runUntilCutShort(int ranks, Program program) {
    assertThatThrownBy(() -> run(ranks, program)).hasMessageContaining("cut short");
  }

  /** Ends a job from inside, once the folder has a checkpoint whose name ends so. */
  void cutShortAfter(String checkpoint) {
    assertThat(
            Commands.eventually(
                () -> folder.checkpoints().stream().anyMatch(name -> name.endsWith(checkpoint))))
        .isTrue();
    throw new IllegalStateException("cut short");
  }

  /** Returns what the latest job has printed. */
  String said() {
    return err.toString(UTF_8);
  }
}
