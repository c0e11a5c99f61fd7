/** As much of Cumulocity as the generated plans use. It answers at once, and knows nothing of plans. */
export const OBJECTS = "/inventory/managedObjects";
export const OPERATIONS = "/devicecontrol/operations";
export const TENANT_URL = "http://model.invalid";

export class ModelTenant {
  objects = new Map();
  operations = new Map();
  #lastId = 0;

  /** `onOperation` is the device. */
  constructor(onOperation) {
    this.onOperation = onOperation;
  }

  add(fields) {
    const id = String(++this.#lastId);
    this.objects.set(id, { ...fields, id, self: `${TENANT_URL}${OBJECTS}/${id}` });
    return this.objects.get(id);
  }

  /** Gives the status, and the live object that is the answer. */
  answer({ method, path, query, body }) {
    const id = path.split("/")[3];
    if (method === "GET" && path === OPERATIONS && query.has("deviceId")) {
      const isWanted = ({ deviceId, status }) => deviceId === query.get("deviceId") && status === query.get("status");
      return [200, { operations: [...this.operations.values()].filter(isWanted) }];
    }
    // What the review asks for beside the targets, and can do without.
    if (method === "GET" && !id && !query.has("ids")) return [403, { message: "Not in the model" }];
    if (path.startsWith(OPERATIONS)) return this.#operation(method, id, body);
    if (!path.startsWith(OBJECTS)) throw new Error(`The model has no ${method} ${path}`);
    if (method === "POST") return [201, this.add(body)];
    if (!id) return [200, { managedObjects: query.get("ids").split(",").flatMap((id) => this.objects.get(id) ?? []) }];
    const object = this.objects.get(id);
    if (!object) return [404, { message: "No such object" }];
    if (method === "DELETE") return this.objects.delete(id), [204];
    // As on the platform, a fragment that is sent replaces the whole fragment.
    return [200, Object.assign(object, body)];
  }

  #operation(method, id, body) {
    if (method === "POST") {
      if (!this.objects.has(body.deviceId)) return [422, { message: "No such device" }];
      const operation = { ...body, id: String(++this.#lastId), status: "PENDING" };
      this.operations.set(operation.id, operation);
      this.onOperation(operation);
      return [201, operation];
    }
    const operation = this.operations.get(id);
    if (method === "PUT" && operation.status !== "PENDING") return [422, { message: "The device has begun it" }];
    return [200, Object.assign(operation, body)];
  }
}
