package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Blocks;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.TypeMap;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A layout of elements of one base type. Sizes, bounds and displacements count those elements, not
 * bytes. A datatype works without {@link #Commit}, and holds nothing to free.
 */
public abstract class Datatype {
  private static final int NO_BASE_TYPE = -1;

  public int baseType;

  private final Basic basic;

  /** The layout, as if each element were one byte. */
  private final TypeMap inElements;

  private final TypeMap map;

  private static final class Made extends Datatype {
    Made(int baseType, Basic basic, TypeMap inElements) {
      super(baseType, basic, inElements);
    }
  }

  public Datatype() {
    this(NO_BASE_TYPE, Basic.BYTE, TypeMap.of(Basic.BYTE).contiguous(0));
  }

  private Datatype(int baseType, Basic basic, TypeMap inElements) {
    this.baseType = baseType;
    this.basic = basic;
    this.inElements = inElements;
    this.map = inElements.withElements(basic);
  }

  static Datatype basic(int baseType, Basic basic) {
    return new Made(baseType, basic, TypeMap.of(Basic.BYTE));
  }

  static Datatype marker(TypeMap bound) {
    return new Made(NO_BASE_TYPE, Basic.BYTE, bound);
  }

  private Datatype derive(Supplier<TypeMap> layout) {
    return Calls.get(() -> new Made(baseType, basic, layout.get()));
  }

  public static Datatype Contiguous(int count, Datatype old) throws MPIException {
    return old.derive(() -> old.inElements.contiguous(count));
  }

  /** The stride counts extents of {@code old}. */
  public static Datatype Vector(int count, int blockLength, int stride, Datatype old)
      throws MPIException {
    return old.derive(
        () -> old.inElements.vector(count, blockLength, (long) stride * old.Extent()));
  }

  /** The stride counts elements. */
  public static Datatype Hvector(int count, int blockLength, int stride, Datatype old)
      throws MPIException {
    return old.derive(() -> old.inElements.vector(count, blockLength, stride));
  }

  /** The displacements count extents of {@code old}. */
  public static Datatype Indexed(int[] blockLengths, int[] displacements, Datatype old)
      throws MPIException {
    return old.derive(() -> old.inElements.indexed(blockLengths, displacements, old.Extent()));
  }

  /** The displacements count elements. */
  public static Datatype Hindexed(int[] blockLengths, int[] displacements, Datatype old)
      throws MPIException {
    return old.derive(() -> old.inElements.indexed(blockLengths, displacements, 1));
  }

  /**
   * The displacements count elements. All types except {@link MPI#LB} and {@link MPI#UB} must have
   * the same base type.
   */
  public static Datatype Struct(int[] blockLengths, int[] displacements, Datatype[] types)
      throws MPIException {
    Datatype[] used = Arrays.copyOf(types, Math.min(types.length, blockLengths.length));
    Datatype base = MPI.LB;
    for (Datatype type : used) {
      if (base.baseType == NO_BASE_TYPE) {
        base = type;
      } else if (type.baseType != NO_BASE_TYPE && type.baseType != base.baseType) {
        throw new MPIException(
            "a struct lies in one array, so it cannot hold both %s and %s"
                .formatted(base.basic, type.basic));
      }
    }
    return base.derive(
        () ->
            TypeMap.struct(
                blockLengths,
                Arrays.stream(displacements).asLongStream().toArray(),
                Arrays.stream(used).map(type -> type.inElements).toArray(TypeMap[]::new)));
  }

  public int getType() {
    return baseType;
  }

  /** Returns the bytes of data in one item, or 0 for objects. */
  public int getByteSize() {
    return basic == Basic.OBJECT ? 0 : Math.toIntExact(map.size());
  }

  public int Size() throws MPIException {
    return Math.toIntExact(inElements.size());
  }

  public int Extent() throws MPIException {
    return Math.toIntExact(inElements.extent());
  }

  public int Lb() throws MPIException {
    return Math.toIntExact(inElements.lowerBound());
  }

  public int Ub() throws MPIException {
    return Math.toIntExact(inElements.upperBound());
  }

  public void Commit() throws MPIException {}

  public void free() {}

  /** Does nothing. The JVM ignores an empty finalizer, but a compiled program may call it. */
  @Override
  @SuppressWarnings({"deprecation", "removal", "Finalize"})
  public void finalize() throws MPIException {}

  TypeMap map() {
    return map;
  }

  Data data(@Nullable Object buffer, int offset, int count) {
    return Data.of(count == 0 ? null : checked(buffer), offset, count, map);
  }

  Blocks blocks(@Nullable Object buffer, int offset, int count) {
    return Blocks.equal(data(buffer, offset, count), count);
  }

  /** The blocks lie end to end if there are no displacements. */
  Blocks blocks(@Nullable Object buffer, int offset, int[] counts, int @Nullable [] displacements) {
    return Blocks.varying(checked(buffer), offset, counts, displacements, map);
  }

  /**
   * Refuses an array of another element type, which the core would accept and treat as raw bytes.
   */
  private @Nullable Object checked(@Nullable Object buffer) {
    if (buffer != null && Basic.of(buffer) != basic && map.size() > 0) {
      throw ErrorClass.TYPE.error(
          "the datatype is %s, which needs a %s, but the buffer is a %s",
          basic, basic.arrayType().getTypeName(), buffer.getClass().getTypeName());
    }
    return buffer;
  }
}
