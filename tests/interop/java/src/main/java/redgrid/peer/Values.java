package redgrid.peer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.Array;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.redisson.api.RObject;

/**
 * Translates between Java values and JSON. What JSON has no word for is an object with one
 * member, whose name starts with "@". A result that is not plain data becomes a handle.
 */
final class Values {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final String STRUCT_PACKAGE = "com.example";
  /** Where a class is sought when its name is not complete. */
  private static final List<String> PREFIXES =
      List.of(
          "",
          "java.lang.",
          "java.util.",
          STRUCT_PACKAGE + ".",
          "redgrid.peer.",
          "org.redisson.api.",
          "org.redisson.api.listener.",
          "org.redisson.api.options.",
          "org.redisson.client.codec.",
          "org.redisson.codec.");

  private final List<Object> handles = new CopyOnWriteArrayList<>();

  List<Object> handles() {
    return handles;
  }

  Object read(JsonNode node) throws ReflectiveOperationException {
    if (node.isArray()) {
      return readAll(node);
    }
    if (!node.isObject()) {
      return JSON.convertValue(node, Object.class);
    }
    var map = new HashMap<String, Object>();
    for (var member : node.properties()) {
      if (member.getKey().startsWith("@")) {
        return readTagged(member.getKey(), member.getValue());
      }
      map.put(member.getKey(), read(member.getValue()));
    }
    return map;
  }

  List<Object> readAll(JsonNode array) throws ReflectiveOperationException {
    var list = new ArrayList<>();
    for (JsonNode element : array) {
      list.add(read(element));
    }
    return list;
  }

  private Object readTagged(String tag, JsonNode body) throws ReflectiveOperationException {
    return switch (tag) {
      case "@long" -> body.asLong();
      case "@double" -> Double.valueOf(body.asText());
      case "@bytes" -> HexFormat.of().parseHex(body.asText());
      case "@duration" -> Duration.ofNanos(body.asLong());
      case "@instant" -> Instant.ofEpochMilli(body.asLong());
      case "@enum" -> new Overloads.EnumConstant(body.asText());
      case "@class" -> findClass(body);
      case "@handle" -> handles.get(body.asInt());
      case "@map" -> readPairs(body);
      case "@new" -> Overloads.construct(findClass(body.get(0)), readAll(body.get(1)));
      case "@struct" -> JSON.convertValue(body.get(1), findClass(body.get(0)));
      default -> throw new IllegalArgumentException("unknown tag " + tag);
    };
  }

  private Map<Object, Object> readPairs(JsonNode pairs) throws ReflectiveOperationException {
    var map = new HashMap<>();
    for (JsonNode pair : pairs) {
      map.put(read(pair.get(0)), read(pair.get(1)));
    }
    return map;
  }

  private static Class<?> findClass(JsonNode name) throws ClassNotFoundException {
    for (String prefix : PREFIXES) {
      try {
        return Class.forName(prefix + name.asText());
      } catch (ClassNotFoundException e) {
        // The next prefix may do.
      }
    }
    throw new ClassNotFoundException(name.asText());
  }

  JsonNode write(Object value) {
    if (isPlain(value)) {
      return JSON.valueToTree(value);
    }
    if (value instanceof CharSequence text) {
      return write(text.toString());
    }
    if (value instanceof byte[] bytes) {
      return JSON.createObjectNode().put("@bytes", HexFormat.of().formatHex(bytes));
    }
    if (value.getClass().isArray()) {
      ArrayNode array = JSON.createArrayNode();
      for (int i = 0; i < Array.getLength(value); i++) {
        array.add(write(Array.get(value, i)));
      }
      return array;
    }
    // Redisson's objects are maps and collections too, but they live on the server.
    if (!(value instanceof RObject)) {
      if (value instanceof Collection<?> collection) {
        return write(collection.toArray());
      }
      if (value instanceof Map<?, ?> map) {
        return writeMap(map);
      }
      if (value instanceof Map.Entry<?, ?> entry) {
        return write(new Object[] {entry.getKey(), entry.getValue()});
      }
    }
    return writeHandle(value);
  }

  private static boolean isPlain(Object value) {
    return value == null
        || value instanceof String
        || value instanceof Number
        || value instanceof Boolean
        || value instanceof Enum<?>
        || value.getClass().getPackageName().equals(STRUCT_PACKAGE) && !value.getClass().isArray();
  }

  private JsonNode writeMap(Map<?, ?> map) {
    if (!map.keySet().stream().allMatch(String.class::isInstance)) {
      return write(map.entrySet());
    }
    ObjectNode object = JSON.createObjectNode();
    map.forEach((key, value) -> object.set((String) key, write(value)));
    return object;
  }

  private synchronized JsonNode writeHandle(Object value) {
    handles.add(value);
    return JSON.createObjectNode().put("@handle", handles.size() - 1);
  }
}
