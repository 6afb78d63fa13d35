package io.muster.mpi.openmpi;

import static io.muster.mpi.openmpi.Checks.WORLD;
import static io.muster.mpi.openmpi.Checks.assertError;
import static io.muster.mpi.openmpi.Checks.contents;
import static io.muster.mpi.openmpi.Checks.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;

/** A file that five ranks share. */
final class FileChecks {
  private FileChecks() {}

  static void run(int rank, String folder) throws MPIException, IOException {
    String name = Path.of(folder, "interleaved").toString();
    assertError(MPI.ERR_NO_SUCH_FILE, () -> new File(WORLD, name, MPI.MODE_RDONLY));
    int mode = MPI.MODE_RDWR | MPI.MODE_CREATE | MPI.MODE_EXCL;
    File file = new File(WORLD, name, mode | MPI.MODE_DELETE_ON_CLOSE);
    assertError(MPI.ERR_FILE_EXISTS, () -> new File(WORLD, name, mode));

    file.setView(4L * rank, MPI.INT, Datatype.createResized(MPI.INT, 0, 20), "native");
    file.setAtomicity(true);
    file.writeAll(new int[] {rank, rank + 5}, 2, MPI.INT);
    file.iWrite(ints(rank + 10), 1, MPI.INT).waitFor();
    file.sync();
    assertThat(file.getByteOffset(file.getPosition())).isEqualTo(60 + 4 * rank);
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(Path.of(name)));
    assertThat(contents(bytes.order(ByteOrder.nativeOrder()).asIntBuffer()))
        .containsExactly(IntStream.range(0, 15).toArray());

    file.setSize(48);
    file.seek(-1, MPI.SEEK_END);
    int[] last = {-1, -1};
    assertThat(file.read(last, 2, MPI.INT).getCount(MPI.INT)).isEqualTo(1);
    assertThat(last).containsExactly(rank < 2 ? rank + 10 : rank + 5, -1);
    assertThatThrownBy(() -> file.writeShared(last, 1, MPI.INT))
        .hasMessageContainingAll("File.writeShared", "writeAt");
    file.close();
    assertThat(Path.of(name)).doesNotExist();
  }
}
