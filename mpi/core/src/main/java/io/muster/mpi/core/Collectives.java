package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Slice;
import io.muster.mpi.core.Transfer.Started;
import org.jspecify.annotations.Nullable;

/**
 * The collectives that move data, on one intracommunicator. Each {@link Context} has two instances.
 * The methods of the blocking instance return operations that are complete, and those of the other
 * only start them. Collectives of objects always block.
 *
 * <p>Passing null for this rank's own block means MPI's "in place". Only the root has to pass the
 * blocks of all ranks. The other ranks therefore learn from {@code varying} whether the counts
 * differ by rank, as in {@code MPI_Gatherv}.
 */
public final class Collectives {
  private final Context context;
  private final boolean blocking;

  Collectives(Context context, boolean blocking) {
    this.context = context;
    this.blocking = blocking;
  }

  public Started barrier() {
    if (!blocking) {
      return Started.of(context.communicator().barrierAsync());
    }
    context.communicator().barrier();
    return Started.COMPLETE;
  }

  public Started broadcast(Data data, int root) {
    Communicator all = context.communicator();
    Data written = context.isRoot(root) ? null : data;
    if (data.wire() == Basic.OBJECT) {
      return ObjectCollectives.broadcast(all, data, root);
    } else if (!blocking) {
      return started(all.broadcastAsync(data.slice(), root), written);
    }
    all.broadcast(data.slice(), root);
    return complete(written);
  }

  public Started gather(@Nullable Data data, @Nullable Blocks into, int root, boolean varying) {
    Communicator all = context.communicator();
    Blocks blocks = atRoot(into, root);
    Data own = own(data, blocks);
    if (own.wire() == Basic.OBJECT) {
      return ObjectCollectives.gather(all, own, blocks, root);
    }
    Data whole = blocks == null ? null : blocks.all(all.size());
    Slice target = whole == null ? null : whole.slice();
    int[] lengths = blocks == null ? null : blocks.lengths(all.size());
    Slice source = alike(own, whole).slice();
    if (!blocking) {
      return started(
          varying
              ? all.gatherAsync(source, target, root, lengths)
              : all.gatherAsync(source, target, root),
          whole);
    } else if (varying) {
      all.gather(source, target, root, lengths);
    } else {
      all.gather(source, target, root);
    }
    return complete(whole);
  }

  public Started scatter(@Nullable Blocks data, @Nullable Data into, int root, boolean varying) {
    Communicator all = context.communicator();
    Blocks blocks = atRoot(data, root);
    // In place, the root's block must not be written, since its buffer may be read-only.
    Data own = into != null ? into : Data.ofArray(own(null, blocks).toArray());
    if (own.wire() == Basic.OBJECT) {
      return ObjectCollectives.scatter(all, blocks, own, root);
    }
    Slice source = blocks == null ? null : blocks.all(all.size()).slice();
    int[] lengths = blocks == null ? null : blocks.lengths(all.size());
    if (!blocking) {
      return started(
          varying
              ? all.scatterAsync(source, own.slice(), root, lengths)
              : all.scatterAsync(source, own.slice(), root),
          own);
    } else if (varying) {
      all.scatter(source, own.slice(), root, lengths);
    } else {
      all.scatter(source, own.slice(), root);
    }
    return complete(own);
  }

  public Started allGather(@Nullable Data data, Blocks into) {
    Communicator all = context.communicator();
    Data own = own(data, into);
    if (own.wire() == Basic.OBJECT) {
      return ObjectCollectives.allGather(all, own, into);
    }
    Data whole = into.all(all.size());
    int[] lengths = into.lengths(all.size());
    Slice source = alike(own, whole).slice();
    if (!blocking) {
      return started(
          lengths != null
              ? all.allGatherAsync(source, whole.slice(), lengths)
              : all.allGatherAsync(source, whole.slice()),
          whole);
    } else if (lengths != null) {
      all.allGather(source, whole.slice(), lengths);
    } else {
      all.allGather(source, whole.slice());
    }
    return complete(whole);
  }

  public Started allToAll(@Nullable Blocks data, Blocks into) {
    Communicator all = context.communicator();
    Blocks sent = data != null ? data : into;
    if (into.type().wire() == Basic.OBJECT) {
      return ObjectCollectives.allToAll(all, sent, into);
    }
    int size = all.size();
    return allToAll(sent.all(size), sent.lengths(size), into.all(size), into.lengths(size));
  }

  /**
   * {@code data} and {@code into} each hold all blocks in rank order. The lengths count wire
   * elements, and are null if all blocks are equal.
   */
  public Started allToAll(
      Data data, int @Nullable [] sendLengths, Data into, int @Nullable [] receiveLengths) {
    Communicator all = context.communicator();
    Slice source = alike(data, into).slice();
    if (sendLengths == null || receiveLengths == null) {
      if (!blocking) {
        return started(all.allToAllAsync(source, into.slice()), into);
      }
      all.allToAll(source, into.slice());
    } else {
      if (!blocking) {
        return started(all.allToAllAsync(source, sendLengths, into.slice(), receiveLengths), into);
      }
      all.allToAll(source, sendLengths, into.slice(), receiveLengths);
    }
    return complete(into);
  }

  private @Nullable Blocks atRoot(@Nullable Blocks blocks, int root) {
    if (!context.isRoot(root)) {
      return null;
    } else if (blocks == null) {
      throw ErrorClass.BUFFER.error("the root needs a buffer for the blocks of all ranks");
    }
    return blocks;
  }

  private Data own(@Nullable Data data, @Nullable Blocks blocks) {
    if (data != null) {
      return data;
    } else if (blocks == null) {
      throw ErrorClass.BUFFER.error("only the root can make this call in place");
    }
    return blocks.of(context.rank());
  }

  /**
   * Gives empty data the element type of the call's other buffer. MPI ignores the type of empty
   * data, but Muster wants one type in both buffers.
   */
  private static Data alike(Data data, @Nullable Data other) {
    return other != null && data.length() == 0 ? other.items(0, 0) : data;
  }

  static Started started(Event<Void> event, @Nullable Data written) {
    Started started = Started.of(event);
    return written == null ? started : started.then(() -> written.writeBack(written.length()));
  }

  static Started complete(@Nullable Data written) {
    if (written != null) {
      written.writeBack(written.length());
    }
    return Started.COMPLETE;
  }
}
