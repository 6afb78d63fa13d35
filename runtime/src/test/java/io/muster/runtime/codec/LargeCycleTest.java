package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeCycleTest {
  private static final int ROW_LENGTH = 1 << 17;

  private static final class Mesh {
    Mesh self = this;
    long[][] rows;
  }

  @Test
  void aCyclicValueOfManyChunksIsStored(@TempDir Path folder) throws IOException {
    assertThat(storeAndRead(folder, 3)).isGreaterThan(3 << 20);
  }

  @Test
  @Tag("soak")
  void aCyclicValueOverTwoGibibytesIsStored(@TempDir Path folder) throws Exception {
    ChildJvm.assertSucceeds(LargeCycleTest.class, folder, "-Xmx6g", "-Xmn256m");
  }

  public static void main(String[] args) throws IOException {
    assertThat(storeAndRead(Path.of(args[0]), 2100)).isGreaterThan(1L << 31);
  }

  /** Returns the size of the file. Each row takes 1 MiB. */
  private static long storeAndRead(Path folder, int rows) throws IOException {
    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 9);
    Mesh mesh = new Mesh();
    mesh.rows = new long[rows][ROW_LENGTH];
    for (int row = 0; row < rows; row++) {
      mesh.rows[row][ROW_LENGTH - 1] = row;
    }
    Path file = folder.resolve("mesh");
    try (OutputStream out = Files.newOutputStream(file)) {
      codec.writeStored(mesh, Handles.NONE, out);
    }
    try (InputStream in = Files.newInputStream(file)) {
      Mesh copy = (Mesh) codec.readStored(in, Files.size(file), Handles.NONE, ObjectCodec.FORMAT);
      assertThat(copy.self).isSameAs(copy);
      assertThat(Arrays.deepEquals(copy.rows, mesh.rows)).isTrue();
    }
    return Files.size(file);
  }
}
