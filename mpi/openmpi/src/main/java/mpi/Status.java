package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.Receipt;
import io.muster.mpi.core.TypeMap;
import org.jspecify.annotations.Nullable;

/** What a receive, a probe or a file access met. */
public final class Status {
  private final int index;
  private Receipt receipt;

  Status(Receipt receipt) {
    this(receipt, 0);
  }

  Status(Receipt receipt, int index) {
    this.receipt = receipt;
    this.index = index;
  }

  static @Nullable Status of(@Nullable Receipt receipt) {
    return receipt == null ? null : new Status(receipt);
  }

  private long measure(Datatype type, boolean items) throws MPIException {
    try {
      TypeMap map = Datatype.mapOf(type);
      return items ? receipt.count(map) : receipt.elements(map);
    } catch (RuntimeException e) {
      throw Errors.general().raise(e);
    }
  }

  /** Returns how many items the message holds, or {@link MPI#UNDEFINED} if it ends inside one. */
  public int getCount(Datatype type) throws MPIException {
    return Numbers.orUndefined(measure(type, true));
  }

  /** Returns how many predefined elements the message holds, or {@link MPI#UNDEFINED}. */
  public int getElements(Datatype type) throws MPIException {
    return Numbers.orUndefined(measure(type, false));
  }

  /** Does what {@link #getElements} does, for a number that may not fit an int. */
  public Count getElementsX(Datatype type) throws MPIException {
    long elements = measure(type, false);
    return new Count(elements < 0 ? MPI.UNDEFINED : elements);
  }

  /** Sets what {@link #getElements} returns for a datatype. */
  public void setElements(Datatype type, int count) throws MPIException {
    setElementsX(type, new Count(count));
  }

  /** Sets what {@link #getElementsX} returns for a datatype. */
  public void setElementsX(Datatype type, Count count) throws MPIException {
    long bytes = Errors.general().call(() -> bytesOf(Datatype.mapOf(type), count.getCount()));
    receipt = new Receipt(receipt.source(), receipt.tag(), bytes, Basic.BYTE, receipt.cancelled());
  }

  private static long bytesOf(TypeMap type, long elements) {
    if (elements < 0) {
      throw ErrorClass.COUNT.error("the count is %s", elements);
    }
    long perItem = Math.max(1, type.elementsIn(type.size()));
    long bytes = elements / perItem * type.size();
    long left = elements % perItem;
    for (TypeMap.Run run : type.runs()) {
      long taken = Math.min(left, run.length());
      bytes += taken * run.basic().bytes();
      left -= taken;
    }
    return bytes;
  }

  /** Tells whether the operation was cancelled. */
  public boolean isCancelled() throws MPIException {
    return receipt.cancelled();
  }

  /** Sets what {@link #isCancelled} returns. */
  public void setCancelled(boolean cancelled) throws MPIException {
    receipt =
        new Receipt(receipt.source(), receipt.tag(), receipt.length(), receipt.basic(), cancelled);
  }

  /** Returns the sender's rank. */
  public int getSource() {
    return Numbers.fromRank(receipt.source());
  }

  /** Returns the message's tag. */
  public int getTag() {
    return Numbers.fromTag(receipt.tag());
  }

  /** Returns {@link MPI#SUCCESS}, since an operation that fails gives no status. */
  public int getError() {
    return MPI.SUCCESS;
  }

  /** Returns the place of the request that a call for any or for some requests completed. */
  public int getIndex() {
    return index;
  }
}
