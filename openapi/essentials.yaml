openapi: 3.0.3
info:
  title: Cumulocity essentials
  version: 1.0.0
  description: |
    The everyday operations of Cumulocity, described independently for mc8yp. A real tenant has more.

    ## Paging

    A list gives 5 items unless `pageSize` says otherwise. `next` is usually present on the last page too, and can name another host: repeat the request with its `currentPage`.

    ## Parameters and dates

    An unknown query parameter is ignored without an error. A date is `2026-01-31` (UTC), or a time with seconds and a zone.
tags:
  - name: Managed objects
    description: "The inventory holds devices, groups and all other things as managed objects. Beside a few standard fields, an object has any number of fragments: named properties such as `c8y_Firmware`."
  - name: Query language
    description: |
      The `query` and `q` parameters of the inventory take a filter, or `$filter=<filter> $orderby=<path> [asc|desc], ...`.

      ## Query filters

      | Form | Matches |
      |---|---|
      | `name eq 'Pump 7'` | Equal values; also `gt`, `ge`, `lt` and `le`. On an array, any element |
      | `name eq 'pump*'` | `*` is a wildcard, and makes the match ignore case |
      | `c8y_Firmware.version eq '2.1.0'` | Dots lead into fragments |
      | `has(c8y_IsDevice)`, `hasany(a,b)` | Objects with that custom fragment |
      | `bygroupid(12)` | The direct members of a group |
      | `isinhierarchyof(12)` | An object and all below it |
      | `creationTime.date gt '2026-01-01T00:00:00Z'` | Times; `lastUpdated.date` too |
      | `a and (b or not (c))` | Combinations, in lower case |

      Text goes in single quotes, and a quote inside it is doubled: `'Baker''s oven'`. A decimal needs a suffix: `3.5d`.

      ## Query mistakes

      These give 422: `ne` (write `not (a eq 1)`), operators in capitals, and `not` before a comparison without parentheses.

      These give 200 and a wrong list:

      - `$orderby` after a filter without `$filter=` drops the filter.
      - Beside `query` or `q`, the parameters `type`, `fragmentType`, `ids` and `owner` are ignored.
      - `id eq 123` (quote the id), `has(name)`, and `creationTime` without `.date` match nothing.
  - name: Child objects
    description: A group holds its devices and subgroups as child assets. A gateway holds the devices behind it as child devices. Additions are all else that belongs to an object.
  - name: Binaries
    description: Files in the inventory, such as firmware images.
  - name: External IDs
    description: The names that a device has outside the platform, such as its serial number.
  - name: Alarms
    description: Conditions that need attention. An alarm is ACTIVE, then perhaps ACKNOWLEDGED, then CLEARED.
  - name: Events
    description: Things that happened on a device.
  - name: Attachments
    description: The one file that an event can hold.
  - name: Measurements
    description: Numeric readings of a device over time.
  - name: Operations
    description: Commands for devices. An operation is PENDING, then EXECUTING, then SUCCESSFUL or FAILED.
  - name: Bulk operations
    description: One command for a whole group.
  - name: Audits
    description: The record of changes to alarms, operations, users and permissions, and of deleted objects.
  - name: Users
    description: The tenant's accounts.
  - name: Roles
    description: The API calls a global role a group, and a permission a role. ADMIN does not include READ.
  - name: Inventory roles
    description: Permissions on one device group and all below it.
  - name: Tenant
    description: The tenant and its options.
  - name: Retention rules
    description: When old data is deleted.
  - name: Applications
    description: Web applications and microservices.
  - name: Digital twin
    description: Assets and their definitions in the Digital Twin Manager, where the tenant subscribes to it.
paths:
  /inventory/managedObjects:
    get:
      tags: [Managed objects]
      operationId: listManagedObjects
      summary: List or search managed objects (devices, groups, assets)
      description: Oldest first. For devices only, use `fragmentType=c8y_IsDevice` or `q`; for groups, `fragmentType=c8y_IsDeviceGroup`.
      parameters:
        - $ref: "#/components/parameters/childAdditionId"
        - $ref: "#/components/parameters/childAssetId"
        - $ref: "#/components/parameters/childDeviceId"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/fragmentType"
        - $ref: "#/components/parameters/ids"
        - $ref: "#/components/parameters/onlyRoots"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/skipChildrenNames"
        - $ref: "#/components/parameters/text"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/withChildren"
        - $ref: "#/components/parameters/withChildrenCount"
        - $ref: "#/components/parameters/withGroups"
        - $ref: "#/components/parameters/withParents"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
        - $ref: "#/components/parameters/withLatestValues"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobjectcollection+json:
              schema:
                $ref: "#/components/schemas/ManagedObjectPage"
    post:
      tags: [Managed objects]
      operationId: createManagedObject
      summary: Create a managed object (device, group or asset)
      description: The collection type creates up to 50 at once.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.managedobject+json:
            schema:
              $ref: "#/components/schemas/ManagedObject"
          application/vnd.com.nsn.cumulocity.managedobjectcollection+json:
            schema:
              type: object
              required: [managedObjects]
              properties:
                managedObjects:
                  type: array
                  items:
                    $ref: "#/components/schemas/ManagedObject"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.managedobject+json:
              schema:
                $ref: "#/components/schemas/ManagedObject"
            application/vnd.com.nsn.cumulocity.managedobjectcollection+json:
              schema:
                type: object
                required: [managedObjects]
                properties:
                  managedObjects:
                    type: array
                    items:
                      $ref: "#/components/schemas/ManagedObject"
    put:
      tags: [Managed objects]
      operationId: updateManagedObjects
      summary: Update up to 50 managed objects at once
      description: Each needs its `id`. A failure midway keeps the earlier changes.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.managedobjectcollection+json:
            schema:
              type: object
              required: [managedObjects]
              properties:
                managedObjects:
                  type: array
                  items:
                    type: object
                    required: [id]
                    additionalProperties: true
                    properties: { id: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobjectcollection+json:
              schema:
                type: object
                required: [managedObjects]
                properties:
                  managedObjects:
                    type: array
                    items:
                      $ref: "#/components/schemas/ManagedObject"
  /inventory/managedObjects/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Managed objects]
      operationId: getManagedObject
      summary: Get one managed object by id
      parameters:
        - $ref: "#/components/parameters/skipChildrenNames"
        - $ref: "#/components/parameters/withChildren"
        - $ref: "#/components/parameters/withChildrenCount"
        - $ref: "#/components/parameters/withParents"
        - $ref: "#/components/parameters/withLatestValues"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobject+json:
              schema:
                $ref: "#/components/schemas/ManagedObject"
    put:
      tags: [Managed objects]
      operationId: updateManagedObject
      summary: Update or rename a managed object
      description: Send only the fragments to change. Each replaces the stored one whole, and `null` removes it. Sending `lastUpdated` gives 422.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.managedobject+json:
            schema:
              $ref: "#/components/schemas/ManagedObject"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobject+json:
              schema:
                $ref: "#/components/schemas/ManagedObject"
    delete:
      tags: [Managed objects]
      operationId: deleteManagedObject
      summary: Delete a managed object with all its data
      description: Its alarms, events, measurements and operations go with it, and so do a group's subgroups.
      parameters:
        - $ref: "#/components/parameters/cascade"
        - $ref: "#/components/parameters/forceCascade"
        - $ref: "#/components/parameters/withDeviceUser"
      responses: { "204": { description: Done } }
  /inventory/managedObjects/{id}/availability:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Managed objects]
      operationId: getAvailability
      summary: Get a device's availability and last message time
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  deviceId: { type: string }
                  lastMessage: { type: string, format: date-time }
                  interval: { type: integer }
                  dataStatus: { type: string, enum: [AVAILABLE, UNAVAILABLE, MAINTENANCE] }
                  connectionStatus:
                    type: string
                    enum: [CONNECTED, DISCONNECTED, MAINTENANCE]
  /inventory/managedObjects/{id}/supportedMeasurements:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Managed objects]
      operationId: getSupportedMeasurements
      summary: List the measurement fragments that a device reports
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  c8y_SupportedMeasurements: { type: array, items: { type: string } }
  /inventory/managedObjects/{id}/supportedSeries:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Managed objects]
      operationId: getSupportedSeries
      summary: List the series that a device reports
      description: Each is named `fragment.series`.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: { c8y_SupportedSeries: { type: array, items: { type: string } } }
  /inventory/managedObjects/{id}/childAssets:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Child objects]
      operationId: listChildAssets
      summary: List the child assets of a group (its devices and subgroups)
      description: Direct children only.
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/withChildren"
        - $ref: "#/components/parameters/withChildrenCount"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobjectreferencecollection+json:
              schema:
                $ref: "#/components/schemas/ChildPage"
    post:
      tags: [Child objects]
      operationId: addChildAsset
      summary: Assign a child asset (device or subgroup) to a group
      description: "The media type chooses: link one object, link several, or create a new one."
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.managedobjectreference+json:
            schema:
              $ref: "#/components/schemas/ManagedObjectReference"
          application/vnd.com.nsn.cumulocity.managedobjectreferencecollection+json:
            schema:
              $ref: "#/components/schemas/ManagedObjectReferences"
          application/vnd.com.nsn.cumulocity.managedobject+json:
            schema:
              $ref: "#/components/schemas/ManagedObject"
      responses: { "201": { description: Created } }
    delete:
      tags: [Child objects]
      operationId: removeChildAssets
      summary: Unlink several child assets at once
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.managedobjectreferencecollection+json:
            schema:
              $ref: "#/components/schemas/ManagedObjectReferences"
      responses: { "204": { description: Done } }
  /inventory/managedObjects/{id}/childAssets/{childId}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
      - $ref: "#/components/parameters/childIdInPath"
    get:
      tags: [Child objects]
      operationId: getChildAsset
      summary: Get one child asset
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobjectreference+json:
              schema:
                type: object
                properties: { managedObject: { $ref: "#/components/schemas/ManagedObject" } }
    delete:
      tags: [Child objects]
      operationId: removeChildAsset
      summary: Remove a child asset from a group
      description: The child itself is kept.
      responses: { "204": { description: Done } }
  /inventory/managedObjects/{id}/childDevices:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Child objects]
      operationId: listChildDevices
      summary: List the child devices of a gateway or device
      description: Direct children only.
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/withChildren"
        - $ref: "#/components/parameters/withChildrenCount"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobjectreferencecollection+json:
              schema:
                $ref: "#/components/schemas/ChildPage"
    post:
      tags: [Child objects]
      operationId: addChildDevice
      summary: Assign a child device to a gateway or device
      description: "The media type chooses: link one object, link several, or create a new one."
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.managedobjectreference+json:
            schema:
              $ref: "#/components/schemas/ManagedObjectReference"
          application/vnd.com.nsn.cumulocity.managedobjectreferencecollection+json:
            schema:
              $ref: "#/components/schemas/ManagedObjectReferences"
          application/vnd.com.nsn.cumulocity.managedobject+json:
            schema:
              $ref: "#/components/schemas/ManagedObject"
      responses: { "201": { description: Created } }
    delete:
      tags: [Child objects]
      operationId: removeChildDevices
      summary: Unlink several child devices at once
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.managedobjectreferencecollection+json:
            schema:
              $ref: "#/components/schemas/ManagedObjectReferences"
      responses: { "204": { description: Done } }
  /inventory/managedObjects/{id}/childDevices/{childId}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
      - $ref: "#/components/parameters/childIdInPath"
    get:
      tags: [Child objects]
      operationId: getChildDevice
      summary: Get one child device
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobjectreference+json:
              schema:
                type: object
                properties: { managedObject: { $ref: "#/components/schemas/ManagedObject" } }
    delete:
      tags: [Child objects]
      operationId: removeChildDevice
      summary: Remove a child device from its parent
      description: The child itself is kept.
      responses: { "204": { description: Done } }
  /inventory/managedObjects/{id}/childAdditions:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Child objects]
      operationId: listChildAdditions
      summary: List the child additions of a managed object
      description: Direct children only.
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/withChildren"
        - $ref: "#/components/parameters/withChildrenCount"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobjectreferencecollection+json:
              schema:
                $ref: "#/components/schemas/ChildPage"
    post:
      tags: [Child objects]
      operationId: addChildAddition
      summary: Assign a child addition to a managed object
      description: "The media type chooses: link one object, link several, or create a new one."
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.managedobjectreference+json:
            schema:
              $ref: "#/components/schemas/ManagedObjectReference"
          application/vnd.com.nsn.cumulocity.managedobjectreferencecollection+json:
            schema:
              $ref: "#/components/schemas/ManagedObjectReferences"
          application/vnd.com.nsn.cumulocity.managedobject+json:
            schema:
              $ref: "#/components/schemas/ManagedObject"
      responses: { "201": { description: Created } }
    delete:
      tags: [Child objects]
      operationId: removeChildAdditions
      summary: Unlink several child additions at once
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.managedobjectreferencecollection+json:
            schema:
              $ref: "#/components/schemas/ManagedObjectReferences"
      responses: { "204": { description: Done } }
  /inventory/managedObjects/{id}/childAdditions/{childId}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
      - $ref: "#/components/parameters/childIdInPath"
    get:
      tags: [Child objects]
      operationId: getChildAddition
      summary: Get one child addition
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobjectreference+json:
              schema:
                type: object
                properties: { managedObject: { $ref: "#/components/schemas/ManagedObject" } }
    delete:
      tags: [Child objects]
      operationId: removeChildAddition
      summary: Remove a child addition from its parent
      description: The child itself is kept.
      responses: { "204": { description: Done } }
  /inventory/binaries:
    get:
      tags: [Binaries]
      operationId: listBinaries
      summary: List stored files
      parameters:
        - $ref: "#/components/parameters/childAdditionId"
        - $ref: "#/components/parameters/childAssetId"
        - $ref: "#/components/parameters/childDeviceId"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/ids"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.managedobjectcollection+json:
              schema:
                $ref: "#/components/schemas/ManagedObjectPage"
    post:
      tags: [Binaries]
      operationId: uploadBinary
      summary: Upload a file
      description: Its metadata is the managed object with the same id.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [object, file]
              properties:
                object:
                  type: object
                  properties:
                    name: { type: string }
                    type: { type: string, description: The file's media type }
                file: { type: string, format: binary }
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.managedobject+json:
              schema:
                $ref: "#/components/schemas/ManagedObject"
  /inventory/binaries/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Binaries]
      operationId: downloadBinary
      summary: Download a stored file
      responses:
        "200":
          description: OK
          content: { application/octet-stream: { schema: { type: string, format: binary } } }
    put:
      tags: [Binaries]
      operationId: replaceBinary
      summary: Replace the content of a stored file
      requestBody:
        required: true
        content: { text/plain: { schema: { type: string, format: binary } } }
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.managedobject+json:
              schema:
                $ref: "#/components/schemas/ManagedObject"
    delete:
      tags: [Binaries]
      operationId: deleteBinary
      summary: Delete a stored file
      responses: { "204": { description: Done } }
  /identity/externalIds/{type}/{externalId}:
    parameters:
      - $ref: "#/components/parameters/typeInPath"
      - $ref: "#/components/parameters/externalIdInPath"
    get:
      tags: [External IDs]
      operationId: getExternalId
      summary: Find a device by an external ID, such as its serial number
      description: The device's id is in `managedObject.id`.
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.externalid+json:
              schema:
                $ref: "#/components/schemas/ExternalId"
    delete:
      tags: [External IDs]
      operationId: deleteExternalId
      summary: Delete an external ID
      responses: { "204": { description: Done } }
  /identity/globalIds/{id}/externalIds:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [External IDs]
      operationId: listExternalIds
      summary: List the external IDs of a managed object
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.externalidcollection+json:
              schema:
                type: object
                required: [externalIds]
                properties:
                  externalIds: { type: array, items: { $ref: "#/components/schemas/ExternalId" } }
    post:
      tags: [External IDs]
      operationId: createExternalId
      summary: Give a managed object an external ID
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.externalid+json:
            schema:
              $ref: "#/components/schemas/ExternalId"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.externalid+json:
              schema:
                $ref: "#/components/schemas/ExternalId"
  /identity/search:
    post:
      tags: [External IDs]
      operationId: searchExternalIds
      summary: Look up many external IDs at once
      description: Changes nothing.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [externalIds]
              properties:
                externalIds: { type: array, items: { $ref: "#/components/schemas/ExternalId" } }
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.externalidcollection+json:
              schema:
                type: object
                required: [externalIds]
                properties:
                  externalIds: { type: array, items: { $ref: "#/components/schemas/ExternalId" } }
  /alarm/alarms:
    get:
      tags: [Alarms]
      operationId: listAlarms
      summary: List alarms
      description: Newest first. Cleared alarms are included unless `resolved` or `status` says otherwise.
      parameters:
        - $ref: "#/components/parameters/createdFrom"
        - $ref: "#/components/parameters/createdTo"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/lastUpdatedFrom"
        - $ref: "#/components/parameters/lastUpdatedTo"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/resolved"
        - $ref: "#/components/parameters/alarmSeverity"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/alarmStatus"
        - $ref: "#/components/parameters/alarmType"
        - $ref: "#/components/parameters/withSourceChildren"
        - $ref: "#/components/parameters/withSourceAssets"
        - $ref: "#/components/parameters/withSourceDevices"
        - $ref: "#/components/parameters/withSourceAdditions"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.alarmcollection+json:
              schema:
                type: object
                properties:
                  alarms: { type: array, items: { $ref: "#/components/schemas/Alarm" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Alarms]
      operationId: createAlarm
      summary: Raise an alarm
      description: If one of this source and type is open, only its `count` and `time` change.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.alarm+json:
            schema:
              $ref: "#/components/schemas/Alarm"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.alarm+json:
              schema:
                $ref: "#/components/schemas/Alarm"
    put:
      tags: [Alarms]
      operationId: updateAlarms
      summary: Acknowledge or clear all alarms that match a filter
      description: There is no filter on type here.
      parameters:
        - $ref: "#/components/parameters/createdFrom"
        - $ref: "#/components/parameters/createdTo"
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/resolved"
        - $ref: "#/components/parameters/alarmSeverity"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/alarmStatus"
        - $ref: "#/components/parameters/withSourceChildren"
        - $ref: "#/components/parameters/withSourceAssets"
        - $ref: "#/components/parameters/withSourceDevices"
        - $ref: "#/components/parameters/withSourceAdditions"
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.alarm+json:
            schema:
              type: object
              required: [status]
              properties: { status: { type: string, enum: [ACTIVE, ACKNOWLEDGED, CLEARED] } }
      responses: { "200": { description: OK }, "202": { description: Goes on in the background } }
    delete:
      tags: [Alarms]
      operationId: deleteAlarms
      summary: Delete all alarms that match a filter
      description: Needs `source` or a date. One alarm cannot be deleted by id.
      parameters:
        - $ref: "#/components/parameters/createdFrom"
        - $ref: "#/components/parameters/createdTo"
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/resolved"
        - $ref: "#/components/parameters/alarmSeverity"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/alarmStatus"
        - $ref: "#/components/parameters/alarmType"
        - $ref: "#/components/parameters/withSourceChildren"
        - $ref: "#/components/parameters/withSourceAssets"
        - $ref: "#/components/parameters/withSourceDevices"
        - $ref: "#/components/parameters/withSourceAdditions"
      responses: { "204": { description: Done } }
  /alarm/alarms/count:
    get:
      tags: [Alarms]
      operationId: countAlarms
      summary: Count alarms
      description: "Give one severity at most: a list matches nothing."
      parameters:
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/resolved"
        - $ref: "#/components/parameters/alarmSeverity"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/alarmStatus"
        - $ref: "#/components/parameters/alarmType"
        - $ref: "#/components/parameters/withSourceChildren"
        - $ref: "#/components/parameters/withSourceAssets"
        - $ref: "#/components/parameters/withSourceDevices"
        - $ref: "#/components/parameters/withSourceAdditions"
      responses:
        "200": { description: OK, content: { text/plain: { schema: { type: integer } } } }
  /alarm/alarms/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Alarms]
      operationId: getAlarm
      summary: Get one alarm
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.alarm+json:
              schema:
                $ref: "#/components/schemas/Alarm"
    put:
      tags: [Alarms]
      operationId: updateAlarm
      summary: Acknowledge, clear or update one alarm
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.alarm+json:
            schema:
              type: object
              additionalProperties: true
              properties:
                status: { type: string, enum: [ACTIVE, ACKNOWLEDGED, CLEARED] }
                severity: { type: string, enum: [CRITICAL, MAJOR, MINOR, WARNING] }
                text: { type: string }
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.alarm+json:
              schema:
                $ref: "#/components/schemas/Alarm"
  /event/events:
    get:
      tags: [Events]
      operationId: listEvents
      summary: List events
      description: Newest first.
      parameters:
        - $ref: "#/components/parameters/createdFrom"
        - $ref: "#/components/parameters/createdTo"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/fragmentType"
        - $ref: "#/components/parameters/fragmentValue"
        - $ref: "#/components/parameters/lastUpdatedFrom"
        - $ref: "#/components/parameters/lastUpdatedTo"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/eventRevert"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/withSourceChildren"
        - $ref: "#/components/parameters/withSourceAssets"
        - $ref: "#/components/parameters/withSourceDevices"
        - $ref: "#/components/parameters/withSourceAdditions"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.eventcollection+json:
              schema:
                type: object
                properties:
                  events: { type: array, items: { $ref: "#/components/schemas/Event" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Events]
      operationId: createEvent
      summary: Create an event
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.event+json:
            schema:
              $ref: "#/components/schemas/Event"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.event+json:
              schema:
                $ref: "#/components/schemas/Event"
    delete:
      tags: [Events]
      operationId: deleteEvents
      summary: Delete all events that match a filter
      description: Needs `source` or a date.
      parameters:
        - $ref: "#/components/parameters/createdFrom"
        - $ref: "#/components/parameters/createdTo"
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/fragmentType"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/type"
      responses: { "204": { description: Done } }
  /event/events/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Events]
      operationId: getEvent
      summary: Get one event
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.event+json:
              schema:
                $ref: "#/components/schemas/Event"
    put:
      tags: [Events]
      operationId: updateEvent
      summary: Update an event's text or fragments
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.event+json:
            schema:
              type: object
              additionalProperties: true
              properties: { text: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.event+json:
              schema:
                $ref: "#/components/schemas/Event"
    delete:
      tags: [Events]
      operationId: deleteEvent
      summary: Delete one event
      responses: { "204": { description: Done } }
  /event/events/{id}/binaries:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Attachments]
      operationId: downloadAttachment
      summary: Download the file attached to an event
      responses:
        "200":
          description: OK
          content: { application/octet-stream: { schema: { type: string, format: binary } } }
    post:
      tags: [Attachments]
      operationId: createAttachment
      summary: Attach a file to an event
      description: An event holds one file; a second gives 409.
      requestBody:
        required: true
        content:
          text/plain: { schema: { type: string, format: binary } }
          multipart/form-data:
            schema:
              type: object
              required: [object, file]
              properties:
                object:
                  type: object
                  properties:
                    name: { type: string }
                    type: { type: string, description: The file's media type }
                file: { type: string, format: binary }
      responses:
        "201":
          description: Created
          content: { application/json: { schema: { $ref: "#/components/schemas/Attachment" } } }
    put:
      tags: [Attachments]
      operationId: replaceAttachment
      summary: Replace the file attached to an event
      requestBody:
        required: true
        content:
          text/plain: { schema: { type: string, format: binary } }
          application/octet-stream: { schema: { type: string, format: binary } }
      responses:
        "201":
          description: Created
          content: { application/json: { schema: { $ref: "#/components/schemas/Attachment" } } }
    delete:
      tags: [Attachments]
      operationId: deleteAttachment
      summary: Remove the file attached to an event
      responses: { "204": { description: Done } }
  /measurement/measurements:
    get:
      tags: [Measurements]
      operationId: listMeasurements
      summary: List measurements (sensor readings)
      description: "Newest first. `Accept: text/csv` exports a page as CSV."
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/measurementRevert"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/valueFragmentSeries"
        - $ref: "#/components/parameters/valueFragmentType"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.measurementcollection+json:
              schema:
                type: object
                properties:
                  measurements:
                    type: array
                    items:
                      $ref: "#/components/schemas/Measurement"
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Measurements]
      operationId: createMeasurement
      summary: Create one measurement, or many
      description: Many need the collection type. Values must be numbers.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.measurement+json:
            schema:
              $ref: "#/components/schemas/Measurement"
          application/vnd.com.nsn.cumulocity.measurementcollection+json:
            schema:
              type: object
              required: [measurements]
              properties:
                measurements: { type: array, items: { $ref: "#/components/schemas/Measurement" } }
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.measurement+json:
              schema:
                $ref: "#/components/schemas/Measurement"
            application/vnd.com.nsn.cumulocity.measurementcollection+json:
              schema:
                type: object
                required: [measurements]
                properties:
                  measurements:
                    type: array
                    items:
                      $ref: "#/components/schemas/Measurement"
    delete:
      tags: [Measurements]
      operationId: deleteMeasurements
      summary: Delete all measurements that match a filter
      description: Needs `source` or a date, and dates on full hours. The fragment filter here is `fragmentType`.
      parameters:
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/fragmentType"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/type"
      responses: { "204": { description: Done } }
  /measurement/measurements/series:
    get:
      tags: [Measurements]
      operationId: getSeries
      summary: Get a device's measurement series over time, raw or aggregated (min, max, average)
      description: "Not paged: past 5000 times the oldest are dropped and `truncated` is true. Buckets follow the UTC calendar."
      parameters:
        - $ref: "#/components/parameters/aggregationFunction"
        - $ref: "#/components/parameters/aggregationInterval"
        - $ref: "#/components/parameters/aggregationType"
        - name: dateFrom
          in: query
          required: true
          description: Start of the period, included.
          schema: { type: string, format: date-time }
        - name: dateTo
          in: query
          required: true
          description: End of the period, not included.
          schema: { type: string, format: date-time }
        - $ref: "#/components/parameters/measurementRevert"
        - $ref: "#/components/parameters/series"
        - name: source
          in: query
          required: true
          description: Id of the device or other managed object.
          schema: { type: string }
      responses:
        "200":
          description: OK
          content: { application/json: { schema: { $ref: "#/components/schemas/Series" } } }
  /devicecontrol/operations:
    get:
      tags: [Operations]
      operationId: listOperations
      summary: List device operations (commands) and their status
      description: Oldest first. The filter for a device is `deviceId`.
      parameters:
        - $ref: "#/components/parameters/agentId"
        - $ref: "#/components/parameters/bulkOperationId"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/deviceId"
        - $ref: "#/components/parameters/fragmentType"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/devicecontrolRevert"
        - $ref: "#/components/parameters/devicecontrolStatus"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.operationcollection+json:
              schema:
                type: object
                properties:
                  operations: { type: array, items: { $ref: "#/components/schemas/Operation" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Operations]
      operationId: createOperation
      summary: Send an operation to a device (restart, command, firmware, configuration)
      description: "Acts on real equipment. 201 means queued: read the operation again to see how it ended."
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.operation+json:
            schema:
              $ref: "#/components/schemas/Operation"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.operation+json:
              schema:
                $ref: "#/components/schemas/Operation"
    delete:
      tags: [Operations]
      operationId: deleteOperations
      summary: Delete all operations that match a filter
      description: With no filter it deletes every operation.
      parameters:
        - $ref: "#/components/parameters/agentId"
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/deviceId"
        - $ref: "#/components/parameters/devicecontrolStatus"
      responses: { "204": { description: Done } }
  /devicecontrol/operations/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Operations]
      operationId: getOperation
      summary: Get one operation and its status
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.operation+json:
              schema:
                $ref: "#/components/schemas/Operation"
    put:
      tags: [Operations]
      operationId: updateOperation
      summary: Set an operation's status, or cancel a pending one
      description: To cancel, set FAILED with a `failureReason`.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.operation+json:
            schema:
              type: object
              required: [status]
              properties:
                status: { type: string, enum: [PENDING, EXECUTING, SUCCESSFUL, FAILED] }
                failureReason: { type: string }
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.operation+json:
              schema:
                $ref: "#/components/schemas/Operation"
  /devicecontrol/bulkNewDeviceRequests:
    post:
      tags: [Device credentials]
      operationId: registerDevicesFromFile
      summary: Register devices from a CSV file
      description: The columns are ID, CREDENTIALS (or AUTH_TYPE), TYPE, NAME, IDTYPE and PATH.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: { type: string, format: binary }
      responses:
        "201":
          description: Also when rows have failed
          content:
            application/vnd.com.nsn.cumulocity.bulknewdevicerequest+json:
              schema:
                type: object
                properties:
                  numberOfAll: { type: integer }
                  numberOfCreated: { type: integer }
                  numberOfFailed: { type: integer }
                  failedCreationList: { type: array, items: { type: object } }
  /devicecontrol/bulkoperations:
    get:
      tags: [Bulk operations]
      operationId: listBulkOperations
      summary: List bulk operations
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/withTotalElements"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.bulkoperationcollection+json:
              schema:
                type: object
                properties:
                  bulkOperations:
                    type: array
                    items:
                      $ref: "#/components/schemas/BulkOperation"
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Bulk operations]
      operationId: createBulkOperation
      summary: Send an operation to every device of a group
      description: Acts on real equipment, from `startDate` on.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.bulkoperation+json:
            schema:
              $ref: "#/components/schemas/BulkOperation"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.bulkoperation+json:
              schema:
                $ref: "#/components/schemas/BulkOperation"
  /devicecontrol/bulkoperations/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Bulk operations]
      operationId: getBulkOperation
      summary: Get a bulk operation and its progress
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.bulkoperation+json:
              schema:
                $ref: "#/components/schemas/BulkOperation"
    put:
      tags: [Bulk operations]
      operationId: updateBulkOperation
      summary: Reschedule a bulk operation
      description: The answer can have a new id.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.bulkoperation+json:
            schema:
              type: object
              properties:
                startDate: { type: string, format: date-time }
                creationRamp: { type: number }
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.bulkoperation+json:
              schema:
                $ref: "#/components/schemas/BulkOperation"
    delete:
      tags: [Bulk operations]
      operationId: cancelBulkOperation
      summary: Cancel a bulk operation
      description: Operations that it has already created stay.
      responses: { "204": { description: Done } }
  /audit/auditRecords:
    get:
      tags: [Audits]
      operationId: listAuditRecords
      summary: "List audit records: who changed what, and when"
      description: Oldest first, but newest first when a period is given.
      parameters:
        - $ref: "#/components/parameters/auditApplication"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/dateFrom"
        - $ref: "#/components/parameters/dateTo"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/auditSource"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/auditUser"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.auditrecordcollection+json:
              schema:
                type: object
                properties:
                  auditRecords:
                    type: array
                    items:
                      $ref: "#/components/schemas/AuditRecord"
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Audits]
      operationId: createAuditRecord
      summary: Write an audit record
      description: It can never be changed or deleted.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.auditrecord+json:
            schema:
              $ref: "#/components/schemas/AuditRecord"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.auditrecord+json:
              schema:
                $ref: "#/components/schemas/AuditRecord"
  /audit/auditRecords/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Audits]
      operationId: getAuditRecord
      summary: Get one audit record
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.auditrecord+json:
              schema:
                $ref: "#/components/schemas/AuditRecord"
  /user/currentUser:
    get:
      tags: [Users]
      operationId: getCurrentUser
      summary: Get the current user and their permissions
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.currentuser+json:
              schema:
                type: object
                properties:
                  id: { type: string }
                  userName: { type: string }
                  email: { type: string }
                  effectiveRoles: { type: array, items: { $ref: "#/components/schemas/Role" } }
  /user/{tenantId}/users:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
    get:
      tags: [Users]
      operationId: listUsers
      summary: List users
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/groups"
        - $ref: "#/components/parameters/onlyDevices"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/username"
        - $ref: "#/components/parameters/usernameContains"
        - $ref: "#/components/parameters/withSubusersCount"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.usercollection+json:
              schema:
                type: object
                properties:
                  users: { type: array, items: { $ref: "#/components/schemas/User" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Users]
      operationId: createUser
      summary: Create a user
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.user+json:
            schema:
              $ref: "#/components/schemas/User"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.user+json:
              schema:
                $ref: "#/components/schemas/User"
  /user/{tenantId}/users/{userId}:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/userIdInPath"
    get:
      tags: [Users]
      operationId: getUser
      summary: Get one user
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.user+json:
              schema:
                $ref: "#/components/schemas/User"
    put:
      tags: [Users]
      operationId: updateUser
      summary: Update, disable or enable a user
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.user+json:
            schema:
              type: object
              properties:
                enabled: { type: boolean }
                email: { type: string }
                firstName: { type: string }
                lastName: { type: string }
                phone: { type: string }
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.user+json:
              schema:
                $ref: "#/components/schemas/User"
    delete:
      tags: [Users]
      operationId: deleteUser
      summary: Delete a user
      responses: { "204": { description: Done } }
  /user/{tenantId}/userByName/{username}:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/usernameInPath"
    get:
      tags: [Users]
      operationId: getUserByName
      summary: Find a user by name
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.user+json:
              schema:
                $ref: "#/components/schemas/User"
  /user/{tenantId}/users/{userId}/groups:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/userIdInPath"
    get:
      tags: [Roles]
      operationId: listGroupsOfUser
      summary: List the global roles (user groups) of a user
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.groupreferencecollection+json:
              schema:
                type: object
                properties:
                  references:
                    type: array
                    items:
                      type: object
                      properties: { group: { $ref: "#/components/schemas/Group" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
  /user/{tenantId}/groups:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
    get:
      tags: [Roles]
      operationId: listGroups
      summary: List global roles (user groups)
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.groupcollection+json:
              schema:
                type: object
                properties:
                  groups: { type: array, items: { $ref: "#/components/schemas/Group" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Roles]
      operationId: createGroup
      summary: Create a global role (user group)
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.group+json:
            schema:
              $ref: "#/components/schemas/Group"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.group+json:
              schema:
                $ref: "#/components/schemas/Group"
  /user/{tenantId}/groups/{groupId}:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/groupIdInPath"
    get:
      tags: [Roles]
      operationId: getGroup
      summary: Get one global role
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.group+json:
              schema:
                $ref: "#/components/schemas/Group"
    put:
      tags: [Roles]
      operationId: updateGroup
      summary: Rename or describe a global role
      parameters:
        - $ref: "#/components/parameters/forceLogout"
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.group+json:
            schema:
              $ref: "#/components/schemas/Group"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.group+json:
              schema:
                $ref: "#/components/schemas/Group"
    delete:
      tags: [Roles]
      operationId: deleteGroup
      summary: Delete a global role
      parameters:
        - $ref: "#/components/parameters/forceLogout"
      responses: { "204": { description: Done } }
  /user/{tenantId}/groupByName/{groupName}:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/groupNameInPath"
    get:
      tags: [Roles]
      operationId: getGroupByName
      summary: Find a global role by name
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.group+json:
              schema:
                $ref: "#/components/schemas/Group"
  /user/{tenantId}/groups/{groupId}/users:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/groupIdInPath"
    get:
      tags: [Roles]
      operationId: listUsersOfGroup
      summary: List the users who have a global role
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/withTotalElements"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.userreferencecollection+json:
              schema:
                type: object
                properties:
                  references:
                    type: array
                    items:
                      type: object
                      properties: { user: { $ref: "#/components/schemas/User" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Roles]
      operationId: addUserToGroup
      summary: Give a user a global role (add to a user group)
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.userreference+json:
            schema:
              $ref: "#/components/schemas/UserReference"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.userreference+json:
              schema:
                $ref: "#/components/schemas/UserReference"
  /user/{tenantId}/groups/{groupId}/users/{userId}:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/groupIdInPath"
      - $ref: "#/components/parameters/userIdInPath"
    delete:
      tags: [Roles]
      operationId: removeUserFromGroup
      summary: Take a global role from a user
      responses: { "204": { description: Done } }
  /user/{tenantId}/groups/{groupId}/roles:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/groupIdInPath"
    get:
      tags: [Roles]
      operationId: listRolesOfGroup
      summary: List the permissions of a global role
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.rolereferencecollection+json:
              schema:
                type: object
                properties:
                  references:
                    type: array
                    items:
                      $ref: "#/components/schemas/RoleReference"
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Roles]
      operationId: addRoleToGroup
      summary: Add a permission to a global role
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.rolereference+json:
            schema:
              $ref: "#/components/schemas/RoleReference"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.rolereference+json:
              schema:
                $ref: "#/components/schemas/RoleReference"
  /user/{tenantId}/groups/{groupId}/roles/{roleId}:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/groupIdInPath"
      - $ref: "#/components/parameters/roleIdInPath"
    delete:
      tags: [Roles]
      operationId: removeRoleFromGroup
      summary: Remove a permission from a global role
      responses: { "204": { description: Done } }
  /user/{tenantId}/users/{userId}/roles:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/userIdInPath"
    post:
      tags: [Roles]
      operationId: addRoleToUser
      summary: Give a user one permission directly
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.rolereference+json:
            schema:
              $ref: "#/components/schemas/RoleReference"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.rolereference+json:
              schema:
                $ref: "#/components/schemas/RoleReference"
  /user/{tenantId}/users/{userId}/roles/{roleId}:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/userIdInPath"
      - $ref: "#/components/parameters/roleIdInPath"
    delete:
      tags: [Roles]
      operationId: removeRoleFromUser
      summary: Take a direct permission from a user
      responses: { "204": { description: Done } }
  /user/roles:
    get:
      tags: [Roles]
      operationId: listRoles
      summary: List all permissions that exist
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.rolecollection+json:
              schema:
                type: object
                properties:
                  roles: { type: array, items: { $ref: "#/components/schemas/Role" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
  /user/inventoryroles:
    get:
      tags: [Inventory roles]
      operationId: listInventoryRoles
      summary: List inventory roles
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/withTotalElements"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.inventoryrolecollection+json:
              schema:
                type: object
                properties:
                  roles: { type: array, items: { $ref: "#/components/schemas/InventoryRole" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
  /user/inventoryroles/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Inventory roles]
      operationId: getInventoryRole
      summary: Get one inventory role
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.inventoryrole+json:
              schema:
                $ref: "#/components/schemas/InventoryRole"
  /user/{tenantId}/users/{userId}/roles/inventory:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/userIdInPath"
    get:
      tags: [Inventory roles]
      operationId: listInventoryAssignments
      summary: List the groups on which a user has inventory roles
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.inventoryassignmentcollection+json:
              schema:
                type: object
                properties:
                  inventoryAssignments:
                    type: array
                    items:
                      $ref: "#/components/schemas/InventoryAssignment"
    post:
      tags: [Inventory roles]
      operationId: assignInventoryRole
      summary: Give a user inventory roles on a group
      description: They hold for all below the group too.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.inventoryassignment+json:
            schema:
              $ref: "#/components/schemas/InventoryAssignment"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.inventoryassignment+json:
              schema:
                $ref: "#/components/schemas/InventoryAssignment"
  /user/{tenantId}/users/{userId}/roles/inventory/{id}:
    parameters:
      - $ref: "#/components/parameters/tenantIdInPath"
      - $ref: "#/components/parameters/userIdInPath"
      - $ref: "#/components/parameters/idInPath"
    delete:
      tags: [Inventory roles]
      operationId: removeInventoryAssignment
      summary: Take a user's inventory roles on a group away
      responses: { "204": { description: Done } }
  /tenant/currentTenant:
    get:
      tags: [Tenant]
      operationId: getCurrentTenant
      summary: Get the current tenant's id, domain and subscribed applications
      parameters:
        - $ref: "#/components/parameters/withParent"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.currenttenant+json:
              schema:
                type: object
                properties:
                  name: { type: string, description: The tenant's id }
                  domainName: { type: string }
                  parent: { type: string }
                  applications:
                    type: object
                    properties:
                      references:
                        type: array
                        items:
                          type: object
                          properties: { application: { $ref: "#/components/schemas/Application" } }
  /tenant/options:
    get:
      tags: [Tenant]
      operationId: listOptions
      summary: List tenant options (settings)
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.optioncollection+json:
              schema:
                type: object
                properties:
                  options: { type: array, items: { $ref: "#/components/schemas/Option" } }
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Tenant]
      operationId: createOption
      summary: Create or overwrite a tenant option
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.option+json:
            schema:
              $ref: "#/components/schemas/Option"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.option+json:
              schema:
                $ref: "#/components/schemas/Option"
  /tenant/options/{category}:
    parameters:
      - $ref: "#/components/parameters/categoryInPath"
    get:
      tags: [Tenant]
      operationId: getOptionCategory
      summary: Get the tenant options of a category
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.option+json:
              schema:
                $ref: "#/components/schemas/OptionValues"
    put:
      tags: [Tenant]
      operationId: updateOptionCategory
      summary: Set several tenant options of a category
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/OptionValues" } } }
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.option+json:
              schema:
                $ref: "#/components/schemas/OptionValues"
  /tenant/options/{category}/{key}:
    parameters:
      - $ref: "#/components/parameters/categoryInPath"
      - $ref: "#/components/parameters/keyInPath"
    get:
      tags: [Tenant]
      operationId: getOption
      summary: Get one tenant option
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.option+json:
              schema:
                $ref: "#/components/schemas/Option"
    put:
      tags: [Tenant]
      operationId: updateOption
      summary: Set the value of a tenant option
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [value]
              properties: { value: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.option+json:
              schema:
                $ref: "#/components/schemas/Option"
    delete:
      tags: [Tenant]
      operationId: deleteOption
      summary: Delete a tenant option
      responses: { "204": { description: Done } }
  /retention/retentions:
    get:
      tags: [Retention rules]
      operationId: listRetentionRules
      summary: "List retention rules: how long data is kept"
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.retentionrulecollection+json:
              schema:
                type: object
                properties:
                  retentionRules:
                    type: array
                    items:
                      $ref: "#/components/schemas/RetentionRule"
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
    post:
      tags: [Retention rules]
      operationId: createRetentionRule
      summary: Create a retention rule
      description: The platform later deletes all matching data that is older than `maximumAge`.
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.retentionrule+json:
            schema:
              $ref: "#/components/schemas/RetentionRule"
      responses:
        "201":
          description: Created
          content:
            application/vnd.com.nsn.cumulocity.retentionrule+json:
              schema:
                $ref: "#/components/schemas/RetentionRule"
  /retention/retentions/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Retention rules]
      operationId: getRetentionRule
      summary: Get one retention rule
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.retentionrule+json:
              schema:
                $ref: "#/components/schemas/RetentionRule"
    put:
      tags: [Retention rules]
      operationId: updateRetentionRule
      summary: Update a retention rule
      requestBody:
        required: true
        content:
          application/vnd.com.nsn.cumulocity.retentionrule+json:
            schema:
              $ref: "#/components/schemas/RetentionRule"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.retentionrule+json:
              schema:
                $ref: "#/components/schemas/RetentionRule"
    delete:
      tags: [Retention rules]
      operationId: deleteRetentionRule
      summary: Delete a retention rule
      responses: { "204": { description: Done } }
  /application/applications:
    get:
      tags: [Applications]
      operationId: listApplications
      summary: List applications and microservices
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/applicationName"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/providedFor"
        - $ref: "#/components/parameters/subscriber"
        - $ref: "#/components/parameters/tenant"
        - $ref: "#/components/parameters/applicationType"
        - $ref: "#/components/parameters/applicationUser"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
        - $ref: "#/components/parameters/hasVersions"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.applicationcollection+json:
              schema:
                $ref: "#/components/schemas/ApplicationPage"
  /application/applications/{id}:
    parameters:
      - $ref: "#/components/parameters/idInPath"
    get:
      tags: [Applications]
      operationId: getApplication
      summary: Get one application
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.application+json:
              schema:
                $ref: "#/components/schemas/Application"
  /application/applicationsByName/{name}:
    parameters:
      - $ref: "#/components/parameters/nameInPath"
    get:
      tags: [Applications]
      operationId: findApplicationsByName
      summary: Find applications by name
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.applicationcollection+json:
              schema:
                $ref: "#/components/schemas/ApplicationPage"
  /application/applicationsByUser/{username}:
    parameters:
      - $ref: "#/components/parameters/usernameInPath"
    get:
      tags: [Applications]
      operationId: listApplicationsOfUser
      summary: List the applications that a user can open
      parameters:
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/withTotalElements"
        - $ref: "#/components/parameters/withTotalPages"
      responses:
        "200":
          description: OK
          content:
            application/vnd.com.nsn.cumulocity.applicationcollection+json:
              schema:
                $ref: "#/components/schemas/ApplicationPage"
  /service/dtm/assets:
    get:
      tags: [Digital twin]
      operationId: listAssets
      summary: List digital twin assets
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/withLinkedSeries"
        - $ref: "#/components/parameters/withSubAssets"
        - $ref: "#/components/parameters/onlyRoots"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
      responses:
        "200":
          description: OK
          content: { application/json: { schema: { $ref: "#/components/schemas/AssetPage" } } }
  /service/dtm/assets/count:
    get:
      tags: [Digital twin]
      operationId: countAssets
      summary: Count digital twin assets
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/onlyRoots"
      responses:
        "200": { description: OK, content: { application/json: { schema: { type: integer } } } }
  /service/dtm/assets/{assetId}:
    parameters:
      - $ref: "#/components/parameters/assetIdInPath"
    get:
      tags: [Digital twin]
      operationId: getAsset
      summary: Get one digital twin asset
      parameters:
        - $ref: "#/components/parameters/withLinkedSeries"
        - $ref: "#/components/parameters/withSubAssets"
        - $ref: "#/components/parameters/withLatestValues"
      responses:
        "200":
          description: OK
          content: { application/json: { schema: { $ref: "#/components/schemas/Asset" } } }
  /service/dtm/assets/{assetId}/subAssets:
    parameters:
      - $ref: "#/components/parameters/assetIdInPath"
    get:
      tags: [Digital twin]
      operationId: listSubAssets
      summary: List the subassets of a digital twin asset
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/withLinkedSeries"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
      responses:
        "200":
          description: OK
          content: { application/json: { schema: { $ref: "#/components/schemas/AssetPage" } } }
  /service/dtm/assets/{assetId}/linkedSeries:
    parameters:
      - $ref: "#/components/parameters/assetIdInPath"
    get:
      tags: [Digital twin]
      operationId: listLinkedSeries
      summary: List the series linked to a digital twin asset
      description: Plain JSON gives a bare array, and the vendor type a page.
      parameters:
        - $ref: "#/components/parameters/dtmSeries"
        - $ref: "#/components/parameters/fragment"
        - $ref: "#/components/parameters/withMeasurementType"
        - $ref: "#/components/parameters/withJsonSchema"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/LinkedSeries" } }
            application/vnd.com.nsn.cumulocity.linkedseriescollection+json:
              schema:
                type: object
                properties:
                  linkedSeries:
                    type: array
                    items:
                      $ref: "#/components/schemas/LinkedSeries"
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
  /service/dtm/definitions/assets:
    get:
      tags: [Digital twin]
      operationId: listAssetDefinitions
      summary: List asset definitions (the types of digital twin)
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/identifiers"
        - $ref: "#/components/parameters/titles"
        - $ref: "#/components/parameters/tags"
        - $ref: "#/components/parameters/onlyRoots"
        - $ref: "#/components/parameters/currentPage"
        - $ref: "#/components/parameters/pageSize"
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  definitions:
                    type: array
                    items:
                      $ref: "#/components/schemas/AssetDefinition"
                  next: { type: string }
                  prev: { type: string }
                  statistics:
                    $ref: "#/components/schemas/PageStatistics"
  /service/dtm/definitions/assets/{identifier}:
    parameters:
      - $ref: "#/components/parameters/identifierInPath"
    get:
      tags: [Digital twin]
      operationId: getAssetDefinition
      summary: Get one asset definition
      responses:
        "200":
          description: OK
          content: { application/json: { schema: { $ref: "#/components/schemas/AssetDefinition" } } }
components:
  parameters:
    childAdditionId:
      name: childAdditionId
      in: query
      description: Only parents of this addition.
      schema: { type: string }
    childAssetId:
      name: childAssetId
      in: query
      description: Only the groups or assets that hold this object.
      schema: { type: string }
    childDeviceId:
      name: childDeviceId
      in: query
      description: Only parents of this device.
      schema: { type: string }
    currentPage:
      name: currentPage
      in: query
      description: Starts at 1. Take it from the `next` link.
      schema: { type: integer }
    fragmentType:
      name: fragmentType
      in: query
      description: Only those that have this fragment.
      schema: { type: string }
    ids:
      name: ids
      in: query
      description: Only these ids.
      style: form
      explode: false
      schema: { type: array, items: { type: string } }
    onlyRoots:
      name: onlyRoots
      in: query
      description: Only those without a parent.
      schema: { type: boolean }
    owner:
      name: owner
      in: query
      description: Only those with this owner.
      schema: { type: string }
    pageSize:
      name: pageSize
      in: query
      description: Items on a page; at most 2000.
      schema: { type: integer, default: 5 }
    q:
      name: q
      in: query
      description: Like query, over devices only.
      schema: { type: string }
    query:
      name: query
      in: query
      description: A filter and order in the query language. Turns off the plain filters.
      schema: { type: string }
    skipChildrenNames:
      name: skipChildrenNames
      in: query
      description: Leaves the names out of child references.
      schema: { type: boolean }
    text:
      name: text
      in: query
      description: A word in the name, type, owner, id or an external id.
      schema: { type: string }
    type:
      name: type
      in: query
      description: Only those of this type.
      schema: { type: string }
    withChildren:
      name: withChildren
      in: query
      description: false leaves child references out, which is faster.
      schema: { type: boolean }
    withChildrenCount:
      name: withChildrenCount
      in: query
      description: Adds the number of children.
      schema: { type: boolean }
    withGroups:
      name: withGroups
      in: query
      description: Adds details of the groups that hold each object.
      schema: { type: boolean }
    withParents:
      name: withParents
      in: query
      description: Fills in the parent references.
      schema: { type: boolean }
    withTotalElements:
      name: withTotalElements
      in: query
      description: Adds statistics.totalElements.
      schema: { type: boolean }
    withTotalPages:
      name: withTotalPages
      in: query
      description: Adds statistics.totalPages.
      schema: { type: boolean }
    withLatestValues:
      name: withLatestValues
      in: query
      description: Adds c8y_LatestMeasurements.
      schema: { type: boolean }
    idInPath:
      name: id
      in: path
      required: true
      description: The id.
      schema: { type: string }
    cascade:
      name: cascade
      in: query
      description: Also deletes all below a device or group.
      schema: { type: boolean }
    forceCascade:
      name: forceCascade
      in: query
      description: Also deletes all below, whatever the object is.
      schema: { type: boolean }
    withDeviceUser:
      name: withDeviceUser
      in: query
      description: Also deletes the device's login.
      schema: { type: boolean }
    childIdInPath:
      name: childId
      in: path
      required: true
      description: Id of the child.
      schema: { type: string }
    typeInPath:
      name: type
      in: path
      required: true
      description: The kind of external id, such as c8y_Serial.
      schema: { type: string }
    externalIdInPath:
      name: externalId
      in: path
      required: true
      description: The value, such as a serial number.
      schema: { type: string }
    createdFrom:
      name: createdFrom
      in: query
      description: Stored at or after this time.
      schema: { type: string, format: date-time }
    createdTo:
      name: createdTo
      in: query
      description: Stored before this time.
      schema: { type: string, format: date-time }
    dateFrom:
      name: dateFrom
      in: query
      description: Start of the period, included.
      schema: { type: string, format: date-time }
    dateTo:
      name: dateTo
      in: query
      description: End of the period, not included.
      schema: { type: string, format: date-time }
    lastUpdatedFrom:
      name: lastUpdatedFrom
      in: query
      description: Last changed at or after this time.
      schema: { type: string, format: date-time }
    lastUpdatedTo:
      name: lastUpdatedTo
      in: query
      description: Last changed before this time.
      schema: { type: string, format: date-time }
    resolved:
      name: resolved
      in: query
      description: "true: cleared alarms only. false: open ones only. Overrides status."
      schema: { type: boolean }
    alarmSeverity:
      name: severity
      in: query
      description: Only these severities.
      style: form
      explode: false
      schema:
        type: array
        items: { type: string, enum: [CRITICAL, MAJOR, MINOR, WARNING] }
    source:
      name: source
      in: query
      description: Id of the device or other managed object.
      schema: { type: string }
    alarmStatus:
      name: status
      in: query
      description: Only these statuses.
      style: form
      explode: false
      schema:
        type: array
        items: { type: string, enum: [ACTIVE, ACKNOWLEDGED, CLEARED] }
    alarmType:
      name: type
      in: query
      description: Only these alarm types.
      style: form
      explode: false
      schema: { type: array, items: { type: string } }
    withSourceChildren:
      name: withSourceChildren
      in: query
      description: Includes everything below source.
      schema: { type: boolean }
    withSourceAssets:
      name: withSourceAssets
      in: query
      description: Includes the assets below source, such as a group's devices.
      schema: { type: boolean }
    withSourceDevices:
      name: withSourceDevices
      in: query
      description: Includes the child devices of source.
      schema: { type: boolean }
    withSourceAdditions:
      name: withSourceAdditions
      in: query
      description: Includes the additions of source.
      schema: { type: boolean }
    fragmentValue:
      name: fragmentValue
      in: query
      description: The text value of the fragment in fragmentType.
      schema: { type: string }
    eventRevert:
      name: revert
      in: query
      description: With a period, true gives the oldest first.
      schema: { type: boolean }
    measurementRevert:
      name: revert
      in: query
      description: With a period, false gives the oldest first.
      schema: { type: boolean }
    valueFragmentSeries:
      name: valueFragmentSeries
      in: query
      description: Only those with this series, such as T.
      schema: { type: string }
    valueFragmentType:
      name: valueFragmentType
      in: query
      description: Only those with this fragment, such as c8y_Temperature.
      schema: { type: string }
    aggregationFunction:
      name: aggregationFunction
      in: query
      description: Needs aggregationInterval. Defaults to min and max.
      style: form
      explode: true
      schema:
        type: array
        items:
          type: string
          enum: [min, max, avg, sum, count, stdDevPop, stdDevSamp]
    aggregationInterval:
      name: aggregationInterval
      in: query
      description: 1 to 999 and a unit (s, m, h, d, w, M, q, y), such as 15m. Overrides aggregationType.
      schema: { type: string }
    aggregationType:
      name: aggregationType
      in: query
      description: One min and max for each such period.
      schema: { type: string, enum: [MINUTELY, HOURLY, DAILY] }
    series:
      name: series
      in: query
      description: Which series, each as fragment.series. Defaults to all.
      style: form
      explode: true
      schema: { type: array, items: { type: string } }
    agentId:
      name: agentId
      in: query
      description: Only operations for this agent and its devices.
      schema: { type: string }
    bulkOperationId:
      name: bulkOperationId
      in: query
      description: Only those made by this bulk operation.
      schema: { type: string }
    deviceId:
      name: deviceId
      in: query
      description: Only operations for this device.
      schema: { type: string }
    devicecontrolRevert:
      name: revert
      in: query
      description: With a period, true gives the newest first.
      schema: { type: boolean }
    devicecontrolStatus:
      name: status
      in: query
      description: Only this status.
      schema: { type: string, enum: [PENDING, EXECUTING, SUCCESSFUL, FAILED] }
    auditApplication:
      name: application
      in: query
      description: Only records made by this application.
      schema: { type: string }
    auditSource:
      name: source
      in: query
      description: Id of the thing that was changed.
      schema: { type: string }
    auditUser:
      name: user
      in: query
      description: Only what this user did.
      schema: { type: string }
    groups:
      name: groups
      in: query
      description: Only members of these global roles, by id.
      style: form
      explode: false
      schema: { type: array, items: { type: string } }
    onlyDevices:
      name: onlyDevices
      in: query
      description: Lists the logins of devices instead of people.
      schema: { type: boolean }
    username:
      name: username
      in: query
      description: The start of the user name.
      schema: { type: string }
    usernameContains:
      name: usernameContains
      in: query
      description: A part of the user name.
      schema: { type: string }
    withSubusersCount:
      name: withSubusersCount
      in: query
      description: Adds how many users each one owns.
      schema: { type: boolean }
    tenantIdInPath:
      name: tenantId
      in: path
      required: true
      description: "The tenant's id: `name` in GET /tenant/currentTenant."
      schema: { type: string }
    userIdInPath:
      name: userId
      in: path
      required: true
      description: The user name.
      schema: { type: string }
    usernameInPath:
      name: username
      in: path
      required: true
      description: The user name.
      schema: { type: string }
    groupIdInPath:
      name: groupId
      in: path
      required: true
      description: Id of the global role.
      schema: { type: string }
    forceLogout:
      name: forceLogout
      in: query
      description: Ends the sessions of the members.
      schema: { type: boolean }
    groupNameInPath:
      name: groupName
      in: path
      required: true
      description: Name of the global role.
      schema: { type: string }
    roleIdInPath:
      name: roleId
      in: path
      required: true
      description: The permission, such as ROLE_ALARM_READ.
      schema: { type: string }
    withParent:
      name: withParent
      in: query
      description: Adds the id of the parent tenant.
      schema: { type: boolean }
    categoryInPath:
      name: category
      in: path
      required: true
      description: The option's category.
      schema: { type: string }
    keyInPath:
      name: key
      in: path
      required: true
      description: The option's key.
      schema: { type: string }
    applicationName:
      name: name
      in: query
      description: Only this name.
      schema: { type: string }
    providedFor:
      name: providedFor
      in: query
      description: Only those that this tenant subscribes to and does not own.
      schema: { type: string }
    subscriber:
      name: subscriber
      in: query
      description: Only those that this tenant subscribes to.
      schema: { type: string }
    tenant:
      name: tenant
      in: query
      description: Only those that this tenant owns or subscribes to.
      schema: { type: string }
    applicationType:
      name: type
      in: query
      description: Only this kind.
      schema: { type: string, enum: [HOSTED, MICROSERVICE, EXTERNAL] }
    applicationUser:
      name: user
      in: query
      description: Only those that this user can open.
      schema: { type: string }
    hasVersions:
      name: hasVersions
      in: query
      description: Only those with, or without, versions.
      schema: { type: boolean }
    nameInPath:
      name: name
      in: path
      required: true
      description: The name.
      schema: { type: string }
    withLinkedSeries:
      name: withLinkedSeries
      in: query
      description: Adds c8y_LinkedSeries.
      schema: { type: boolean }
    withSubAssets:
      name: withSubAssets
      in: query
      description: Adds subAssets.
      schema: { type: boolean }
    assetIdInPath:
      name: assetId
      in: path
      required: true
      description: Id of the asset.
      schema: { type: string }
    dtmSeries:
      name: series
      in: query
      description: Only this series.
      schema: { type: string }
    fragment:
      name: fragment
      in: query
      description: Only this fragment.
      schema: { type: string }
    withMeasurementType:
      name: withMeasurementType
      in: query
      description: Adds the type of the source's measurements.
      schema: { type: boolean }
    withJsonSchema:
      name: withJsonSchema
      in: query
      description: Adds the schema of the series.
      schema: { type: boolean }
    identifiers:
      name: identifiers
      in: query
      description: Only these identifiers.
      style: form
      explode: false
      schema: { type: array, items: { type: string } }
    titles:
      name: titles
      in: query
      description: Only these titles.
      style: form
      explode: false
      schema: { type: array, items: { type: string } }
    tags:
      name: tags
      in: query
      description: Only those with these tags.
      style: form
      explode: false
      schema: { type: array, items: { type: string } }
    identifierInPath:
      name: identifier
      in: path
      required: true
      description: The definition's identifier.
      schema: { type: string }
  schemas:
    PageStatistics:
      type: object
      properties:
        currentPage: { type: integer }
        pageSize: { type: integer }
        totalPages: { type: integer }
        totalElements: { type: integer }
    Source:
      type: object
      required: [id]
      properties:
        id: { type: string, description: Id of the managed object }
        name: { type: string, readOnly: true }
    References:
      type: object
      properties:
        count: { type: integer }
        references:
          type: array
          items:
            type: object
            properties: { managedObject: { $ref: "#/components/schemas/Source" } }
    ManagedObject:
      type: object
      description: A device, group or other thing in the inventory. Any further property is a custom fragment.
      additionalProperties: true
      properties:
        id: { type: string, readOnly: true }
        name: { type: string }
        type: { type: string }
        owner: { type: string }
        creationTime: { type: string, format: date-time, readOnly: true }
        lastUpdated: { type: string, format: date-time, readOnly: true }
        c8y_IsDevice: { type: object, description: "Present, as {}, on devices" }
        c8y_IsDeviceGroup: { type: object, description: "Present, as {}, on groups" }
        com_cumulocity_model_Agent:
          type: object
          description: Present on devices that receive operations
        c8y_Hardware:
          type: object
          properties: { model: { type: string }, serialNumber: { type: string } }
        c8y_Firmware:
          type: object
          properties: { name: { type: string }, version: { type: string } }
        c8y_Availability:
          type: object
          properties:
            status: { type: string, enum: [AVAILABLE, UNAVAILABLE, MAINTENANCE] }
            lastMessage: { type: string, format: date-time }
        c8y_SupportedOperations: { type: array, items: { type: string } }
        childDevices:
          $ref: "#/components/schemas/References"
        childAssets:
          $ref: "#/components/schemas/References"
        childAdditions:
          $ref: "#/components/schemas/References"
        assetParents:
          $ref: "#/components/schemas/References"
        deviceParents:
          $ref: "#/components/schemas/References"
    ManagedObjectReference:
      type: object
      required: [managedObject]
      properties: { managedObject: { $ref: "#/components/schemas/Source" } }
    ManagedObjectReferences:
      type: object
      required: [references]
      properties:
        references:
          type: array
          items:
            $ref: "#/components/schemas/ManagedObjectReference"
    ExternalId:
      type: object
      required: [type, externalId]
      properties:
        type: { type: string, description: Such as c8y_Serial }
        externalId: { type: string }
        managedObject:
          $ref: "#/components/schemas/Source"
    Alarm:
      type: object
      required: [source, type, text, severity, time]
      additionalProperties: true
      properties:
        id: { type: string, readOnly: true }
        source:
          $ref: "#/components/schemas/Source"
        type: { type: string }
        text: { type: string }
        severity: { type: string, enum: [CRITICAL, MAJOR, MINOR, WARNING] }
        status: { type: string, enum: [ACTIVE, ACKNOWLEDGED, CLEARED] }
        time: { type: string, format: date-time }
        count:
          type: integer
          description: How often it was raised while open
          readOnly: true
        firstOccurrenceTime: { type: string, format: date-time, readOnly: true }
        creationTime: { type: string, format: date-time, readOnly: true }
        lastUpdated: { type: string, format: date-time, readOnly: true }
    Event:
      type: object
      required: [source, type, text, time]
      additionalProperties: true
      properties:
        id: { type: string, readOnly: true }
        source:
          $ref: "#/components/schemas/Source"
        type: { type: string }
        text: { type: string }
        time: { type: string, format: date-time }
        creationTime: { type: string, format: date-time, readOnly: true }
        lastUpdated: { type: string, format: date-time, readOnly: true }
    Attachment:
      type: object
      properties:
        name: { type: string }
        type: { type: string }
        source: { type: string, description: Id of the event }
    Measurement:
      type: object
      description: 'Values are under fragment and series, such as `c8y_Temperature: { T: { value: 21.5, unit: "C" } }`.'
      required: [source, type, time]
      additionalProperties: true
      properties:
        id: { type: string, readOnly: true }
        source:
          $ref: "#/components/schemas/Source"
        type: { type: string }
        time: { type: string, format: date-time }
    Series:
      type: object
      properties:
        values:
          type: object
          description: By time. Positions follow `series`, with null for a gap.
          additionalProperties:
            type: array
            items:
              type: object
              properties:
                min: { type: number }
                max: { type: number }
                avg: { type: number }
                sum: { type: number }
                count: { type: number }
              nullable: true
        series:
          type: array
          items:
            type: object
            properties:
              type: { type: string, description: The fragment }
              name: { type: string }
              unit: { type: string }
        truncated: { type: boolean }
    Operation:
      type: object
      description: A command for a device, given as one fragment.
      required: [deviceId]
      additionalProperties: true
      properties:
        id: { type: string, readOnly: true }
        deviceId: { type: string }
        description: { type: string }
        status:
          type: string
          enum: [PENDING, EXECUTING, SUCCESSFUL, FAILED]
          readOnly: true
        failureReason: { type: string, readOnly: true }
        creationTime: { type: string, format: date-time, readOnly: true }
        bulkOperationId: { type: integer, readOnly: true }
        c8y_Restart: { type: object }
        c8y_Command: { type: object, properties: { text: { type: string } } }
        c8y_Firmware:
          type: object
          properties:
            name: { type: string }
            version: { type: string }
            url: { type: string }
        c8y_Configuration: { type: object, properties: { config: { type: string } } }
    BulkOperation:
      type: object
      required: [startDate, creationRamp, operationPrototype]
      properties:
        id: { type: integer, readOnly: true }
        groupId: { type: string }
        failedParentId:
          type: string
          description: "In place of groupId: retry the failures of this bulk operation"
        startDate: { type: string, format: date-time }
        creationRamp: { type: number, description: Seconds between two devices }
        operationPrototype: { type: object, description: "The operation, without deviceId" }
        status:
          type: string
          enum: [ACTIVE, IN_PROGRESS, COMPLETED, DELETED]
          readOnly: true
        generalStatus:
          type: string
          enum:
            - SCHEDULED
            - EXECUTING
            - EXECUTING_WITH_ERRORS
            - SUCCESSFUL
            - FAILED
            - CANCELED
          readOnly: true
        progress:
          type: object
          properties:
            all: { type: integer }
            pending: { type: integer }
            executing: { type: integer }
            successful: { type: integer }
            failed: { type: integer }
          readOnly: true
    AuditRecord:
      type: object
      required: [type, activity, text, time]
      additionalProperties: true
      properties:
        id: { type: string, readOnly: true }
        type: { type: string, description: "Such as Alarm, Operation, Inventory or User" }
        activity: { type: string }
        text: { type: string }
        time: { type: string, format: date-time }
        source:
          $ref: "#/components/schemas/Source"
        user: { type: string }
        application: { type: string }
    Role:
      type: object
      properties:
        id: { type: string }
        name: { type: string, description: Such as ROLE_ALARM_READ }
    RoleReference:
      type: object
      required: [role]
      properties:
        role:
          type: object
          required: [self]
          properties:
            self: { type: string, description: Ends in /user/roles/<name> }
            id: { type: string, readOnly: true }
            name: { type: string, readOnly: true }
    User:
      type: object
      required: [userName]
      properties:
        id: { type: string, readOnly: true }
        userName: { type: string }
        password: { type: string, writeOnly: true }
        email: { type: string }
        firstName: { type: string }
        lastName: { type: string }
        phone: { type: string }
        enabled: { type: boolean }
        groups:
          type: object
          properties:
            references:
              type: array
              items:
                type: object
                properties: { group: { $ref: "#/components/schemas/Group" } }
          readOnly: true
        roles:
          type: object
          properties:
            references: { type: array, items: { $ref: "#/components/schemas/RoleReference" } }
          readOnly: true
    UserReference:
      type: object
      required: [user]
      properties:
        user:
          type: object
          required: [self]
          properties:
            self: { type: string, description: Ends in /user/<tenantId>/users/<userName> }
            userName: { type: string, readOnly: true }
    Group:
      type: object
      description: "A global role: a named set of permissions."
      required: [name]
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string }
        description: { type: string }
        roles:
          type: object
          properties:
            references: { type: array, items: { $ref: "#/components/schemas/RoleReference" } }
          readOnly: true
    InventoryRole:
      type: object
      required: [name]
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string }
        permissions:
          type: array
          items:
            type: object
            properties:
              scope:
                type: string
                enum: [ALARM, AUDIT, EVENT, MANAGED_OBJECT, MEASUREMENT, OPERATION, "*"]
              permission: { type: string, enum: [READ, ADMIN, "*"] }
              type: { type: string, description: "A fragment name, or *" }
    InventoryAssignment:
      type: object
      required: [managedObject, roles]
      properties:
        id: { type: integer, readOnly: true }
        managedObject: { type: string, description: Id of the group }
        roles:
          type: array
          items:
            type: object
            properties: { id: { type: integer }, name: { type: string } }
    Option:
      type: object
      required: [category, key, value]
      properties:
        category: { type: string }
        key: { type: string }
        value: { type: string }
    OptionValues: { type: object, additionalProperties: { type: string } }
    RetentionRule:
      type: object
      required: [maximumAge]
      properties:
        id: { type: string, readOnly: true }
        dataType:
          type: string
          enum: [ALARM, AUDIT, BULK_OPERATION, EVENT, MEASUREMENT, OPERATION, "*"]
        maximumAge: { type: integer, description: Days }
        type: { type: string }
        fragmentType: { type: string }
        source: { type: string }
        editable: { type: boolean }
    Application:
      type: object
      properties:
        id: { type: string }
        name: { type: string }
        key: { type: string }
        type: { type: string, enum: [HOSTED, MICROSERVICE, EXTERNAL] }
        contextPath: { type: string }
        manifest: { type: object }
    Asset:
      type: object
      additionalProperties: true
      properties:
        id: { type: string, readOnly: true }
        name: { type: string }
        type: { type: string }
        subAssets: { type: array, items: { $ref: "#/components/schemas/Asset" } }
        c8y_LinkedSeries: { type: array, items: { $ref: "#/components/schemas/LinkedSeries" } }
    LinkedSeries:
      type: object
      properties:
        fragment: { type: string }
        series: { type: string }
        label: { type: string }
        source:
          type: object
          properties:
            id: { type: string }
            fragment: { type: string }
            series: { type: string }
    AssetDefinition:
      type: object
      properties:
        identifier: { type: string }
        jsonSchema: { type: object }
        tags: { type: array, items: { type: string } }
    ManagedObjectPage:
      type: object
      properties:
        managedObjects: { type: array, items: { $ref: "#/components/schemas/ManagedObject" } }
        next: { type: string }
        prev: { type: string }
        statistics:
          $ref: "#/components/schemas/PageStatistics"
    ChildPage:
      type: object
      properties:
        references:
          type: array
          items:
            type: object
            properties: { managedObject: { $ref: "#/components/schemas/ManagedObject" } }
        next: { type: string }
        prev: { type: string }
        statistics:
          $ref: "#/components/schemas/PageStatistics"
    ApplicationPage:
      type: object
      properties:
        applications: { type: array, items: { $ref: "#/components/schemas/Application" } }
        next: { type: string }
        prev: { type: string }
        statistics:
          $ref: "#/components/schemas/PageStatistics"
    AssetPage:
      type: object
      properties:
        assets: { type: array, items: { $ref: "#/components/schemas/Asset" } }
        next: { type: string }
        prev: { type: string }
        statistics:
          $ref: "#/components/schemas/PageStatistics"
