package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Receipt;

/** What a receive or a probe matched. */
public class Status extends mpjdev.Status {
  private final Receipt receipt;

  /**
   * What {@link #Get_count} returns for a datatype of size 0. Any count would be true, and MPJ
   * Express returns the one that {@code Recv} was given.
   */
  int emptyItems;

  public Status() {
    receipt = Receipt.EMPTY;
  }

  Status(Receipt receipt, int index) {
    this.receipt = receipt;
    this.index = index;
    source = Calls.rankOut(receipt.source());
    tag = Calls.tagOut(receipt.tag());
    count = (int) receipt.length();
    numEls = count;
    countInBytes = receipt.basic() == Basic.OBJECT ? 0 : (int) receipt.bytes();
  }

  Status(Receipt receipt) {
    this(receipt, Calls.UNDEFINED);
  }

  /**
   * Returns how many items the message holds, or {@link MPI#UNDEFINED} if it is not made of whole
   * items.
   */
  public int Get_count(Datatype datatype) throws MPIException {
    return datatype.Size() == 0 ? emptyItems : Math.toIntExact(receipt.count(datatype.map()));
  }

  public int Get_elements(Datatype datatype) throws MPIException {
    return datatype.Size() == 0
        ? Calls.UNDEFINED
        : Math.toIntExact(receipt.elements(datatype.map()));
  }

  public boolean Test_cancelled() throws MPIException {
    return receipt.cancelled();
  }

  /** Does nothing, since a status holds nothing to free. */
  public void free() {}
}
