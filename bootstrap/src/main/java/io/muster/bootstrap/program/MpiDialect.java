package io.muster.bootstrap.program;

import io.muster.bootstrap.launched.MpiProgram;
import io.muster.bootstrap.process.LaunchException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The Java binding of MPI that a program was written for. Each has a folder of jars, under the one
 * that the {@code muster} script names. Both define the package {@code mpi}, so a class path gets
 * only the one that was asked for.
 */
public record MpiDialect(String name) {
  private static final String FOLDER_PROPERTY = "io.muster.mpi";

  public MpiDialect {
    if (!name.equals(MpiProgram.MPJ) && !name.equals("openmpi")) {
      throw LaunchException.usage("--mpi takes mpj or openmpi, not '%s'".formatted(name));
    }
  }

  public List<Path> classPath() throws IOException {
    String folder = System.getProperty(FOLDER_PROPERTY);
    List<Path> jars =
        folder == null ? List.of() : ClassPaths.parse(Path.of(folder, name, "*").toString());
    if (jars.isEmpty()) {
      throw LaunchException.failed(
          "the jars for --mpi %s are missing; start Muster by its `muster` script".formatted(name));
    }
    return jars;
  }

  /** Returns the flag that tells a rank's JVM of this dialect. */
  public String jvmFlag() {
    return "-D" + MpiProgram.DIALECT_PROPERTY + "=" + name;
  }
}
