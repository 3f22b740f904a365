package ui

import (
	"github.com/headroom/headroom/views"
)

func (h *handler) routePlans(g guards) {
	g.staff.get("/plans", h.planList)
	g.staff.get("/plans/:slug", of(h.plan, h.planShow))
	g.admins.form(views.NewPlanPath, h.planNewForm, h.planCreate)
	g.admins.post(views.AdvicePath, h.planAdvice)
	g.admins.form(views.CustomisePath, h.customising(h.customiseForm), h.customising(h.customise))
	g.admins.form("/plans/:slug/archive", of(h.plan, h.planArchiveForm), of(h.plan, h.planArchive))
	g.admins.form("/plans/:slug/edit", of(h.plan, h.planEditForm), of(h.plan, h.planEdit))
	g.admins.form("/plans/:slug/overrides", of(h.plan, h.overrideForm), of(h.plan, h.overrideSave))
	g.admins.form("/plans/:slug/overrides/:id/remove", of(h.plan, h.overrideRemoveForm), of(h.plan, h.overrideRemove))
}
