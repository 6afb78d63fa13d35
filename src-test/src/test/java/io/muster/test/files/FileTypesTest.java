package io.muster.test.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.MismatchException;
import io.muster.SharedFiles;
import io.muster.SharedFiles.Dtype;
import io.muster.SharedFiles.Part;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileTypesTest {
  private static LocalJob job;

  @TempDir Path folder;

  @BeforeAll
  static void startJob() {
    job = LocalJob.start(Link.IN_JVM, 3);
  }

  @AfterAll
  static void closeJob() {
    job.close();
  }

  /** This rank's row of an array that has one for each rank. */
  private static Part row(Communicator world, int length) {
    return SharedFiles.part(
        new long[] {3, length}, new long[] {world.rank(), 0}, new int[] {1, length});
  }

  private static void refused(Class<?> type, String reason, ThrowingCallable call) {
    assertThatThrownBy(call).isExactlyInstanceOf(type).hasMessageContaining(reason);
  }

  @Test
  void everyTypeIsWrittenNamedAndReadBack() {
    Path file = folder.resolve("a.NPY");
    job.run(
        rank -> {
          Communicator world = rank.world();
          for (Dtype type : Dtype.values()) {
            int length = type.name().startsWith("COMPLEX") ? 2 : 4;
            double[] data = {1, 0, world.rank() % 2, 1};
            SharedFiles.write(world, file, Slice.of(data), row(world, length), type);
            assertThat(SharedFiles.dtype(world, file)).isEqualTo(type);
            assertThat(SharedFiles.shape(world, file)).containsExactly(3, length);
            float[] back = new float[4];
            SharedFiles.read(world, file, Slice.of(back), row(world, length));
            assertThat(back).containsExactly(1, 0, world.rank() % 2, 1);
          }
        });
  }

  @Test
  void aValueThatDoesNotFitIsRefusedWithItsIndex() {
    Path file = folder.resolve("a.npy");
    int length = 700_000;
    job.run(
        rank -> {
          Communicator world = rank.world();
          Part row = row(world, length);
          int[] data = new int[length];
          Arrays.setAll(data, i -> i % 101);
          data[654_321] = 100 * world.rank();
          SharedFiles.write(world, file, Slice.of(data), row, Dtype.UINT8);
          refused(
              IllegalArgumentException.class,
              "the value 200 at index [2, 654321] does not fit int8",
              () -> SharedFiles.write(world, file, Slice.of(data), row, Dtype.INT8));
          refused(
              MismatchException.class,
              "it holds uint8, and the value 200 at index [2, 654321] does not fit a slice of byte",
              () -> SharedFiles.read(world, file, Slice.of(new byte[length]), row));

          int[] back = new int[length];
          SharedFiles.read(world, file, Slice.of(back), row);
          assertThat(Arrays.mismatch(back, data)).isEqualTo(-1);
          // A value outside the parts is no obstacle.
          byte[] next = new byte[1];
          Part beside =
              SharedFiles.part(new long[] {3, length}, new long[] {2, 654_322}, new int[] {1, 1});
          SharedFiles.read(world, file, Slice.of(next), beside);
          assertThat(next).containsExactly(654_322 % 101);
        });
    assertThat(file).hasSize(128 + 3 * length);
  }

  @Test
  void aComplexNumberTakesAPairOfElements() {
    Path file = folder.resolve("a.npy");
    job.run(
        rank -> {
          Communicator world = rank.world();
          double[] pair = {world.rank(), -0.1};
          Part own = SharedFiles.part(new long[] {3}, new long[] {world.rank()}, new int[] {1});
          SharedFiles.write(world, file, Slice.of(pair), own, Dtype.COMPLEX128);
          double[] back = new double[2];
          SharedFiles.read(world, file, Slice.of(back));
          assertThat(back).isEqualTo(pair);
          refused(
              IllegalArgumentException.class,
              "each complex128 takes a pair",
              () -> SharedFiles.read(world, file, Slice.of(new double[1])));
          refused(
              IllegalArgumentException.class,
              "each complex64 takes a pair",
              () -> SharedFiles.write(world, file, Slice.of(new double[1]), own, Dtype.COMPLEX64));
          refused(
              MismatchException.class,
              "the value -0.1 at index 0 does not fit a slice of float",
              () -> SharedFiles.read(world, file, Slice.of(new float[2])));
          Dtype disputed = world.rank() == 1 ? Dtype.COMPLEX64 : Dtype.COMPLEX128;
          refused(
              MismatchException.class,
              "it gives the type COMPLEX64, but rank 0 COMPLEX128",
              () -> SharedFiles.write(world, file, Slice.of(pair), own, disputed));
        });
  }

  @Test
  void anEqualsSignStandsForTheMachinesByteOrder() throws IOException {
    Path file = folder.resolve("a.npy");
    job.run(
        rank -> SharedFiles.write(rank.world(), file, Slice.of(new double[] {rank.id() + 0.5})));
    Files.writeString(file, Files.readString(file, ISO_8859_1).replace("<f8", "=f8"), ISO_8859_1);
    job.run(
        rank -> {
          double[] back = new double[1];
          SharedFiles.read(rank.world(), file, Slice.of(back));
          assertThat(back).containsExactly(rank.id() + 0.5);
        });
  }

  @Test
  void numPysFilesAreNeverReadAsBareElementsEvenIfTheirSizeFits() throws IOException {
    Path npy = folder.resolve("a.npy");
    job.run(rank -> SharedFiles.write(rank.world(), npy, Slice.of(new double[1])));
    Path archive = zip("a.npz", "a.npy", npy);
    Path renamedArchive = Files.copy(archive, folder.resolve("archive.bin"));
    Path renamed = Files.copy(npy, folder.resolve("a.bin"));
    Path otherZip = zip("other.zip", "a.txt", npy);
    job.run(
        rank -> {
          Communicator world = rank.world();
          refused(MismatchException.class, "in NumPy's format", () -> readBytes(world, renamed));
          refused(MismatchException.class, "zip archive", () -> readBytes(world, archive));
          refused(MismatchException.class, "it is an .npz", () -> readBytes(world, renamedArchive));
          refused(
              MismatchException.class,
              "zip archive",
              () -> SharedFiles.write(world, archive, Slice.of(new byte[1])));
          assertThat(otherZip).hasBinaryContent(readBytes(world, otherZip));
        });
  }

  private Path zip(String name, String entry, Path content) throws IOException {
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(folder.resolve(name)))) {
      out.putNextEntry(new ZipEntry(entry));
      Files.copy(content, out);
    }
    return folder.resolve(name);
  }

  private static byte[] readBytes(Communicator world, Path file) throws IOException {
    byte[] all = new byte[(int) Files.size(file)];
    SharedFiles.read(world, file, Slice.of(all), Division.whole(all.length).part());
    return all;
  }
}
