package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.PointToPoint;
import io.muster.mpi.core.Receipt;
import io.muster.mpi.core.Transfer.Started;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import mpjbuf.Buffer;

/**
 * Packs data into a {@link Buffer}, and receives such buffers. Elements lie side by side. Objects
 * are packed by Java's serialization, since they must be copied before there is a message.
 */
final class Packing {
  private Packing() {}

  /** Writes data at a position, and makes the buffer end after it. Returns that end. */
  static int pack(Data data, Buffer buffer, int position) {
    Data plain = data.wire() == Basic.OBJECT ? Data.ofArray(serialize(data.toArray())) : data;
    buffer.setSize(Math.toIntExact(position + plain.bytes()));
    return plain.pack(buffer.getDynamicBuffer(), position);
  }

  static int unpack(Buffer buffer, int position, Data into) {
    if (position < 0 || position + into.bytes() > buffer.getSize()) {
      throw ErrorClass.TRUNCATE.error(
          "a buffer of %s packed bytes has no %s items at %s",
          buffer.getSize(), into.count(), position);
    } else if (into.wire() != Basic.OBJECT) {
      return into.unpack(buffer.getDynamicBuffer(), position);
    }
    ByteArrayInputStream bytes =
        new ByteArrayInputStream(buffer.getDynamicBuffer(), position, buffer.getSize() - position);
    try (ObjectInputStream objects = new ObjectInputStream(bytes)) {
      into.fill(objects.readObject());
    } catch (IOException | ClassNotFoundException e) {
      throw new MPIException(e);
    }
    return buffer.getSize() - bytes.available();
  }

  private static byte[] serialize(Object array) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
      objects.writeObject(array);
    } catch (IOException e) {
      throw new MPIException(e);
    }
    return bytes.toByteArray();
  }

  static Data contents(Buffer buffer) {
    return MPI.PACKED.data(buffer.getDynamicBuffer(), 0, buffer.getSize());
  }

  static Receipt receive(PointToPoint messages, Buffer buffer, int from, int tag) {
    PointToPoint.Taken taken = messages.take(from, tag);
    pack(Data.ofArray(taken.array()), buffer, 0);
    return taken.receipt();
  }

  static Started startReceive(PointToPoint messages, Buffer buffer, int count, int from, int tag) {
    buffer.setSize(Math.max(count, buffer.getCapacity()));
    Started started = messages.startReceive(contents(buffer), from, tag);
    return new Started(
        started.event(),
        () -> {
          Receipt receipt = started.await();
          buffer.setSize((int) receipt.bytes());
          return receipt;
        },
        started.cancel(),
        true);
  }
}
