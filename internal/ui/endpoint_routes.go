package ui

func (h *handler) routeEndpoints(g guards) {
	g.staff.get("/endpoints", h.endpointList)
	g.admins.form("/endpoints/new", h.endpointNewForm, h.endpointAdd)
	g.admins.form("/endpoints/default", h.defaultCostForm, h.defaultCostSet)
	g.admins.form("/endpoints/:id", of(h.endpoint, h.endpointEditForm), of(h.endpoint, h.endpointEdit))
	g.admins.form("/endpoints/:id/remove", of(h.endpoint, h.endpointRemoveForm), of(h.endpoint, h.endpointRemove))
	g.admins.form("/endpoints/bulk", h.endpointBulkForm, h.endpointBulk)
	g.staff.get("/endpoints/export.csv", h.endpointExport)
	h.openAPIImport().route(g.admins)
	h.endpointCSVImport().route(g.admins)
}
