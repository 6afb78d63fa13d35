package io.muster.mpi.openmpi;

import static io.muster.mpi.openmpi.Checks.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import mpi.Comm;
import mpi.Datatype;
import mpi.DoubleInt;
import mpi.FloatComplex;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Struct;
import org.junit.jupiter.api.Test;

/** The handles that need no job. With none to end, their errors are thrown. */
class HandlesTest {
  @Test
  void sizesCountElementsExceptInAStruct() throws MPIException {
    Datatype backwards = Datatype.createVector(3, 1, -2, MPI.SHORT);
    assertThat(List.of(backwards.getLb(), backwards.getExtent(), backwards.getSize()))
        .containsExactly(-4, 5, 3);
    Datatype resized = Datatype.createResized(MPI.INT, -4, 16);
    assertThat(
            List.of(
                resized.getLb(), resized.getExtent(), resized.getTrueLb(), resized.getTrueExtent()))
        .containsExactly(-1, 4, 0, 1);
    assertThat(List.of(MPI.INT2.getExtent(), MPI.LONG_INT.getExtent(), MPI.LONG_INT.getSize()))
        .containsExactly(8, 16, 12);
    assertThat(MPI.DOUBLE_COMPLEX.getExtent()).isEqualTo(2);
  }

  @Test
  void theLayoutsOfPairsAgreeWithTheirDatatypes() throws MPIException {
    Map<Struct, Datatype> pairs =
        Map.of(
            MPI.int2,
            MPI.INT2,
            MPI.shortInt,
            MPI.SHORT_INT,
            MPI.longInt,
            MPI.LONG_INT,
            MPI.floatInt,
            MPI.FLOAT_INT,
            MPI.doubleInt,
            MPI.DOUBLE_INT);
    for (Map.Entry<Struct, Datatype> pair : pairs.entrySet()) {
      assertThat(pair.getKey().getExtent()).isEqualTo(pair.getValue().getExtent());
    }
  }

  private static final class Tagged extends Struct {
    private final int tag = addByte();
    private final int pairs = setOffset(8).addStruct(MPI.doubleInt, 2);

    Tagged() throws MPIException {}

    @Override
    protected View newData() {
      return new View();
    }

    private final class View extends Struct.Data {
      void put(byte newTag, int index, double value) {
        putByte(tag, newTag);
        DoubleInt.Data pair = getData(MPI.doubleInt, pairs, index);
        pair.putValue(value);
      }
    }
  }

  @Test
  void aStructReachesNestedRecordsAndIsThenFixed() throws MPIException {
    Tagged layout = new Tagged();
    ByteBuffer bytes = MPI.newByteBuffer(2 * layout.getExtent());
    layout.<Tagged.View>getData(bytes, 1).put((byte) 3, 1, 2.5);
    assertThat(bytes.get(40)).isEqualTo((byte) 3);
    assertThat(bytes.getDouble(40 + 8 + 16)).isEqualTo(2.5);
    assertThatThrownBy(layout::addInt).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aComplexNumberIsTwoElements() {
    float[] parts = new float[4];
    FloatComplex.get(parts, 1).putImag(7);
    assertThat(parts).containsExactly(0, 0, 0, 7);
  }

  @Test
  void infoKeepsItsKeysInOrderAndRefusesBadOnes() throws MPIException {
    Info info = new Info();
    info.set("b", "1");
    info.set("a", "2");
    Info copy = info.dup();
    info.delete("b");
    assertThat(List.of(copy.getKey(0), copy.getKey(1), info.getKey(0)))
        .containsExactly("b", "a", "a");
    assertError(MPI.ERR_INFO_NOKEY, () -> info.delete("b"));
    assertError(MPI.ERR_INFO_KEY, () -> info.set("k".repeat(MPI.MAX_INFO_KEY), "v"));
    assertError(MPI.ERR_INFO, MPI.INFO_NULL::size);
  }

  @Test
  void anAttributeIsACopyUnderAKeyOfItsOwnKind() throws MPIException {
    Datatype type = MPI.INT.dup();
    int key = Datatype.createKeyval();
    int[] value = {1};
    type.setAttr(key, value);
    value[0] = 2;
    Datatype.freeKeyval(key);
    assertThat((int[]) type.dup().getAttr(key)).containsExactly(1);
    assertError(MPI.ERR_KEYVAL, () -> MPI.INT.getAttr(key));
    assertError(MPI.ERR_KEYVAL, () -> type.setAttr(Comm.createKeyval(), "x"));
  }

  @Test
  void predefinedHandlesCannotBeFreed() {
    assertError(MPI.ERR_TYPE, MPI.INT::free);
    assertError(MPI.ERR_OP, MPI.SUM::free);
    assertThatThrownBy(MPI.COMM_WORLD::getRank)
        .hasMessageContaining("MPI.Init has not been called");
  }
}
