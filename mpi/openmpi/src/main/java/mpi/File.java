package mpi;

import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.FilePattern;
import io.muster.mpi.core.MpiError;
import io.muster.mpi.core.OpenFile;
import io.muster.mpi.core.Session;
import io.muster.mpi.core.Transfer.Started;
import java.nio.Buffer;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A file that the ranks of a communicator have open together. Each rank reads and writes on its
 * own, also in the collective and nonblocking calls, which are complete when they return. As in
 * every MPI, a file's error handler starts as {@link MPI#ERRORS_RETURN}.
 */
@SuppressWarnings("DoNotCallSuggester") // Programs that name a call that is left out must compile.
public final class File {
  private static final Map<Integer, StandardOpenOption> OPTIONS =
      Map.of(
          MPI.MODE_RDONLY | MPI.MODE_RDWR,
          StandardOpenOption.READ,
          MPI.MODE_WRONLY | MPI.MODE_RDWR,
          StandardOpenOption.WRITE,
          MPI.MODE_CREATE,
          StandardOpenOption.CREATE,
          MPI.MODE_EXCL,
          StandardOpenOption.CREATE_NEW,
          MPI.MODE_APPEND,
          StandardOpenOption.APPEND,
          MPI.MODE_DELETE_ON_CLOSE,
          StandardOpenOption.DELETE_ON_CLOSE);

  private final Errors errors = new Errors(MPI.ERRORS_RETURN);
  private final Map<String, String> hints = new ConcurrentHashMap<>();
  private final int mode;
  private volatile @Nullable OpenFile file;
  private volatile FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");
  private volatile @Nullable Status begun;

  /** Collective: opens a file that every member's host can see. */
  public File(Comm comm, String name, int mode) throws MPIException {
    this(comm, name, mode, MPI.INFO_NULL);
  }

  /** Collective: opens a file, with hints. */
  public File(Comm comm, String name, int mode, Info info) throws MPIException {
    this.mode = mode;
    hints.putAll(Info.hintsOf(info));
    file = errors.call(() -> new OpenFile(Comm.contextOrThrow(comm), Path.of(name), options(mode)));
  }

  private static Set<StandardOpenOption> options(int mode) {
    int access = mode & (MPI.MODE_RDONLY | MPI.MODE_WRONLY | MPI.MODE_RDWR);
    if (Integer.bitCount(access) != 1
        || (access == MPI.MODE_RDONLY && (mode & (MPI.MODE_CREATE | MPI.MODE_EXCL)) != 0)) {
      throw ErrorClass.AMODE.error(
          "give one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR, and create no file only to read it");
    }
    return OPTIONS.entrySet().stream()
        .filter(option -> (mode & option.getKey()) != 0)
        .map(Map.Entry::getValue)
        .collect(Collectors.toSet());
  }

  private OpenFile file() {
    Session.current();
    OpenFile open = file;
    if (open == null) {
      throw ErrorClass.FILE.error("the file has been closed");
    }
    return open;
  }

  /** Collective: closes the file, once every member's writes are on the disk. */
  public void close() throws MPIException {
    OpenFile open = errors.call(this::file);
    file = null;
    errors.run(open::close);
  }

  /** Deletes a file. */
  public static void delete(String name) throws MPIException {
    new Errors(MPI.ERRORS_RETURN).run(() -> OpenFile.delete(Path.of(name)));
  }

  /** Does the same as the form without hints. */
  public static void delete(String name, Info info) throws MPIException {
    delete(name);
  }

  /** Collective: cuts the file to a size, or lengthens it with zeros. */
  public void setSize(long bytes) throws MPIException {
    errors.run(() -> file().resize(bytes, true));
  }

  /** Collective: lengthens the file to a size, unless it is longer. It may stay sparse. */
  public void preallocate(long bytes) throws MPIException {
    errors.run(() -> file().resize(bytes, false));
  }

  /** Returns the file's size in bytes. */
  public long getSize() throws MPIException {
    return errors.call(() -> file().size());
  }

  /** Returns the ranks that have opened the file. */
  public Group getGroup() throws MPIException {
    return errors.call(() -> new Group(file().members()));
  }

  /** Returns the mode that the file was opened with. */
  public int getAMode() throws MPIException {
    return mode;
  }

  /**
   * Makes this rank see only the data of a pattern that repeats from a byte on, and moves its
   * pointer to the start. Offsets then count units. The representation is "native" or "internal".
   */
  public void setView(long start, Datatype unit, Datatype pattern, String representation)
      throws MPIException {
    if (!"native".equalsIgnoreCase(representation)
        && !"internal".equalsIgnoreCase(representation)) {
      throw errors.raise(
          MpiError.leftOut(
              "the representation " + representation + " in File.setView",
              "use \"native\", or write a portable .npy file with SharedFiles through Bridge"));
    }
    errors.run(
        () ->
            file().setView(new FilePattern(start, Datatype.mapOf(unit), Datatype.mapOf(pattern))));
    view = new FileView(start, unit, pattern, representation);
  }

  /** Sets the view, and adds hints to the file's. */
  public void setView(long start, Datatype unit, Datatype pattern, String representation, Info info)
      throws MPIException {
    setView(start, unit, pattern, representation);
    setInfo(info);
  }

  /** Returns the view that was set last. */
  public FileView getView() {
    return view;
  }

  /** Reads at an offset of the view. */
  public Status readAt(long offset, Object buffer, int count, Datatype type) throws MPIException {
    return new Status(
        errors.call(() -> file().transferAt(offset, Datatype.data(buffer, count, type), false)));
  }

  /** Does what {@link #readAt} does. */
  public Status readAtAll(long offset, Object buffer, int count, Datatype type)
      throws MPIException {
    return readAt(offset, buffer, count, type);
  }

  /** Does what {@link #readAt} does, and returns a request that is complete. */
  public Request iReadAt(long offset, Buffer buffer, int count, Datatype type) throws MPIException {
    return Request.start(
        errors,
        () ->
            Started.complete(file().transferAt(offset, Datatype.data(buffer, count, type), false)));
  }

  /** Does what {@link #iReadAt} does. */
  public Request iReadAtAll(long offset, Buffer buffer, int count, Datatype type)
      throws MPIException {
    return iReadAt(offset, buffer, count, type);
  }

  /** Does what {@link #readAt} does, and keeps the status for {@link #readAtAllEnd}. */
  public void readAtAllBegin(long offset, Object buffer, int count, Datatype type)
      throws MPIException {
    begun = readAt(offset, buffer, count, type);
  }

  /** Returns the status of {@link #readAtAllBegin}. */
  public Status readAtAllEnd(Object buffer) throws MPIException {
    return end();
  }

  /** Reads at this rank's pointer, and moves it. */
  public Status read(Object buffer, int count, Datatype type) throws MPIException {
    return new Status(
        errors.call(() -> file().transfer(Datatype.data(buffer, count, type), false)));
  }

  /** Does what {@link #read} does. */
  public Status readAll(Object buffer, int count, Datatype type) throws MPIException {
    return read(buffer, count, type);
  }

  /** Does what {@link #read} does, and returns a request that is complete. */
  public Request iRead(Buffer buffer, int count, Datatype type) throws MPIException {
    return Request.start(
        errors, () -> Started.complete(file().transfer(Datatype.data(buffer, count, type), false)));
  }

  /** Does what {@link #iRead} does. */
  public Request iReadAll(Buffer buffer, int count, Datatype type) throws MPIException {
    return iRead(buffer, count, type);
  }

  /** Does what {@link #read} does, and keeps the status for {@link #readAllEnd}. */
  public void readAllBegin(Object buffer, int count, Datatype type) throws MPIException {
    begun = read(buffer, count, type);
  }

  /** Returns the status of {@link #readAllBegin}. */
  public Status readAllEnd(Object buffer) throws MPIException {
    return end();
  }

  /** Writes at an offset of the view. */
  public Status writeAt(long offset, Object buffer, int count, Datatype type) throws MPIException {
    return new Status(
        errors.call(() -> file().transferAt(offset, Datatype.data(buffer, count, type), true)));
  }

  /** Does what {@link #writeAt} does. */
  public Status writeAtAll(long offset, Object buffer, int count, Datatype type)
      throws MPIException {
    return writeAt(offset, buffer, count, type);
  }

  /** Does what {@link #writeAt} does, and returns a request that is complete. */
  public Request iWriteAt(long offset, Buffer buffer, int count, Datatype type)
      throws MPIException {
    return Request.start(
        errors,
        () ->
            Started.complete(file().transferAt(offset, Datatype.data(buffer, count, type), true)));
  }

  /** Does what {@link #iWriteAt} does. */
  public Request iWriteAtAll(long offset, Buffer buffer, int count, Datatype type)
      throws MPIException {
    return iWriteAt(offset, buffer, count, type);
  }

  /** Does what {@link #writeAt} does, and keeps the status for {@link #writeAtAllEnd}. */
  public void writeAtAllBegin(long offset, Object buffer, int count, Datatype type)
      throws MPIException {
    begun = writeAt(offset, buffer, count, type);
  }

  /** Returns the status of {@link #writeAtAllBegin}. */
  public Status writeAtAllEnd(Object buffer) throws MPIException {
    return end();
  }

  /** Writes at this rank's pointer, and moves it. */
  public Status write(Object buffer, int count, Datatype type) throws MPIException {
    return new Status(errors.call(() -> file().transfer(Datatype.data(buffer, count, type), true)));
  }

  /** Does what {@link #write} does. */
  public Status writeAll(Object buffer, int count, Datatype type) throws MPIException {
    return write(buffer, count, type);
  }

  /** Does what {@link #write} does, and returns a request that is complete. */
  public Request iWrite(Buffer buffer, int count, Datatype type) throws MPIException {
    return Request.start(
        errors, () -> Started.complete(file().transfer(Datatype.data(buffer, count, type), true)));
  }

  /** Does what {@link #iWrite} does. */
  public Request iWriteAll(Buffer buffer, int count, Datatype type) throws MPIException {
    return iWrite(buffer, count, type);
  }

  /** Does what {@link #write} does, and keeps the status for {@link #writeAllEnd}. */
  public void writeAllBegin(Object buffer, int count, Datatype type) throws MPIException {
    begun = write(buffer, count, type);
  }

  /** Returns the status of {@link #writeAllBegin}. */
  public Status writeAllEnd(Object buffer) throws MPIException {
    return end();
  }

  private Status end() throws MPIException {
    Status status = begun;
    if (status == null) {
      throw errors.raise(ErrorClass.REQUEST.error("no read or write has been begun"));
    }
    begun = null;
    return status;
  }

  /** Moves this rank's pointer, from the view's start, from where it is, or from the file's end. */
  public void seek(long offset, int whence) throws MPIException {
    errors.run(
        () ->
            file()
                .seek(
                    offset
                        + switch (whence) {
                          case MPI.SEEK_SET -> 0;
                          case MPI.SEEK_CUR -> file().pointer();
                          case MPI.SEEK_END -> file().end();
                          default ->
                              throw ErrorClass.ARG.error(
                                  "give SEEK_SET, SEEK_CUR or SEEK_END, not %s", whence);
                        }));
  }

  /** Returns this rank's pointer. */
  public long getPosition() throws MPIException {
    return errors.call(() -> file().pointer());
  }

  /** Returns the byte of the file at which an offset of the view lies. */
  public long getByteOffset(long offset) throws MPIException {
    return errors.call(() -> file().byteOf(offset));
  }

  /** Returns a datatype's extent in the file, which is that in memory. */
  public int getTypeExtent(Datatype type) throws MPIException {
    return type.getExtent();
  }

  /** Collective: makes each read and write atomic, by a lock on the whole file, or stops that. */
  public void setAtomicity(boolean atomic) throws MPIException {
    errors.run(() -> file().setAtomic(atomic));
  }

  /** Tells whether reads and writes are atomic. */
  public boolean getAtomicity() throws MPIException {
    return errors.call(() -> file().isAtomic());
  }

  /** Collective: returns once every member's writes are on the disk. */
  public void sync() throws MPIException {
    errors.run(() -> file().sync());
  }

  /** Sets what an error on this file does. */
  public void setErrhandler(Errhandler handler) throws MPIException {
    errors.set(handler);
  }

  /** Returns what an error on this file does. */
  public Errhandler getErrhandler() throws MPIException {
    return errors.handler();
  }

  /** Ends the job with that code, unless the handler is {@link MPI#ERRORS_RETURN}. */
  public void callErrhandler(int code) throws MPIException {
    errors.invoke(code);
  }

  /** Adds hints to this file's. */
  public void setInfo(Info info) throws MPIException {
    hints.putAll(Info.hintsOf(info));
  }

  /** Returns a copy of this file's hints. */
  public Info getInfo() throws MPIException {
    return new Info(hints, false);
  }

  /** Always fails, since a file has no shared pointer. */
  public Status readShared(Object buffer, int count, Datatype type) throws MPIException {
    throw noSharedPointer("readShared");
  }

  /** Always fails, since a file has no shared pointer. */
  public Request iReadShared(Buffer buffer, int count, Datatype type) throws MPIException {
    throw noSharedPointer("iReadShared");
  }

  /** Always fails, since a file has no shared pointer. */
  public Status readOrdered(Object buffer, int count, Datatype type) throws MPIException {
    throw noSharedPointer("readOrdered");
  }

  /** Always fails, since a file has no shared pointer. */
  public void readOrderedBegin(Object buffer, int count, Datatype type) throws MPIException {
    throw noSharedPointer("readOrderedBegin");
  }

  /** Always fails, since a file has no shared pointer. */
  public Status readOrderedEnd(Object buffer) throws MPIException {
    throw noSharedPointer("readOrderedEnd");
  }

  /** Always fails, since a file has no shared pointer. */
  public Status writeShared(Object buffer, int count, Datatype type) throws MPIException {
    throw noSharedPointer("writeShared");
  }

  /** Always fails, since a file has no shared pointer. */
  public Request iWriteShared(Buffer buffer, int count, Datatype type) throws MPIException {
    throw noSharedPointer("iWriteShared");
  }

  /** Always fails, since a file has no shared pointer. */
  public Status writeOrdered(Object buffer, int count, Datatype type) throws MPIException {
    throw noSharedPointer("writeOrdered");
  }

  /** Always fails, since a file has no shared pointer. */
  public void writeOrderedBegin(Object buffer, int count, Datatype type) throws MPIException {
    throw noSharedPointer("writeOrderedBegin");
  }

  /** Always fails, since a file has no shared pointer. */
  public Status writeOrderedEnd(Object buffer) throws MPIException {
    throw noSharedPointer("writeOrderedEnd");
  }

  /** Always fails, since a file has no shared pointer. */
  public void seekShared(long offset, int whence) throws MPIException {
    throw noSharedPointer("seekShared");
  }

  /** Always fails, since a file has no shared pointer. */
  public long getPositionShared() throws MPIException {
    throw noSharedPointer("getPositionShared");
  }

  private MPIException noSharedPointer(String method) {
    return errors.raise(
        MpiError.leftOut(
            "File." + method, "find each rank's offset with exScan, and use readAt or writeAt"));
  }
}
